"""The `gp-backtrader` command."""
