"""The trading rules, as functions of numbers that the plugin calls and Numba compiles.

Tests are joined by `&` and `|`, since `and` and `or` are branches, which slow the compiled loop.
"""
