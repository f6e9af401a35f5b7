"""The article's two experts on GBPJPY in 2023, and how they did in all the other years."""

import gp_backtrader as gp

prices = gp.bundled_prices("GBPJPY")  # The ECB's one fixing a day, not a broker's bars.

for kernel in ("linear", "matern"):
    result = gp.backtest(prices, start="2023-01-01", end="2023-12-31", kernel=kernel)
    years = result.years.query("whole")
    print(
        f"{kernel}: {result.stats['return_pct']:+.1f}% in 2023, "
        f"and a loss in {(years['net_profit'] < 0).sum()} of {len(years)} years."
    )
    print(result.verdict())
