"""Kernels, forecasts and votes. Knows nothing of trading."""
