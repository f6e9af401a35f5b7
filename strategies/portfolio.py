"""Three pairs in one dollar account, each with its own spread."""

import gp_backtrader as gp

spreads = {"GBPJPY": 2.5, "EURUSD": 0.8, "AUDUSD": 1.2}
prices = {symbol: gp.bundled_prices(symbol) for symbol in spreads}

result = gp.backtest(prices, start="2015", spread=spreads, distances="atr", stop=3, risk=0.5)
print(result.by_symbol[["trades", "net_profit", "costs_paid"]].round(2))
print(result.verdict())
