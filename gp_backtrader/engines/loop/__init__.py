"""The expert and its broker as a loop over numbers, which Numba can compile."""
