"""A checked question: which prices and dates, which account, which settings."""
