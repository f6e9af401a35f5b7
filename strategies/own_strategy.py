"""The indicators under your own strategy: fade a close outside the band, if the vote agrees."""

import backtrader as bt

import gp_backtrader as gp


class BandFade(bt.Strategy):
    def __init__(self) -> None:
        self.bands = gp.GPBands()
        self.forecast = gp.GPForecast()

    def next(self) -> None:
        close = self.data.close[0]
        if self.position:
            self.close()
        elif close < self.bands.bot[-1] and self.forecast.long[0]:  # Yesterday's band is for today.
            self.buy(size=10_000)
        elif close > self.bands.top[-1] and self.forecast.short[0]:
            self.sell(size=10_000)


cerebro = bt.Cerebro()
cerebro.adddata(gp.PriceFeed(dataname=gp.bundled_prices("GBPJPY")))
cerebro.broker.setcash(10_000)
cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
cerebro.addstrategy(BandFade)
cerebro.addanalyzer(gp.GPStats)

stats = cerebro.run()[0].analyzers.gpstats.get_analysis()
print(f"{stats['trades']} trades since 1999, net profit {stats['net_profit']:+,.2f}")
