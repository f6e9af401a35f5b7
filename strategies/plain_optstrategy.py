"""backtrader's own `optstrategy`, over forecast and sizing settings, on all cores."""

import backtrader as bt

import gp_backtrader as gp

if __name__ == "__main__":  # Worker processes may import this file.
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.adddata(gp.PriceFeed(dataname=gp.bundled_prices("GBPJPY")))
    cerebro.broker.setcash(10_000)
    cerebro.broker.addcommissioninfo(gp.ForexCommInfo(symbol="GBPJPY"))
    cerebro.addanalyzer(gp.GPStats)
    cerebro.optstrategy(gp.GPVoteStrategy, kernel=["linear", "matern"], decrease_factor=[0, 3])

    for [run] in cerebro.run():
        equity = run.analyzers.gpstats.get_analysis()["final_equity"]
        print(
            f"{run.p.kernel}, decrease_factor={run.p.decrease_factor}: 10,000 became {equity:,.0f}"
        )
