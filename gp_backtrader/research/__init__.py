"""What answers a study: a backtest, a sweep, a walk-forward test, and a verdict on each."""
