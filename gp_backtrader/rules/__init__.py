"""The trading rules, as functions of numbers that the plugin calls and Numba compiles."""
