"""Backtests, sweeps, verdicts and walk-forward tests."""
