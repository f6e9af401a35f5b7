"""A forex account, as a backtrader broker."""
