"""The sizer under a moving-average crossover that knows nothing of it."""

import backtrader as bt

import gp_backtrader as gp


class Crossover(bt.Strategy):
    def __init__(self) -> None:
        self.cross = bt.ind.CrossOver(bt.ind.SMA(period=10), bt.ind.SMA(period=30))

    def next(self) -> None:
        if self.cross[0]:
            self.close()
            (self.buy if self.cross[0] > 0 else self.sell)()


cerebro = bt.Cerebro()
cerebro.adddata(gp.PriceFeed(dataname=gp.bundled_prices("GBPJPY")))
cerebro.broker.setcash(10_000)
cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
cerebro.addstrategy(Crossover)
cerebro.addsizer(gp.GPSizer, percent=5, decrease_factor=4)
cerebro.addanalyzer(gp.GPStats)

trades = cerebro.run()[0].analyzers.gpstats.trades
print(trades[["entry_time", "side", "base_lot", "losses", "lot_cut", "lots", "profit"]].tail(10))
