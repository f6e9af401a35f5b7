"""Running a study in backtrader."""

from collections.abc import Sequence
from typing import Any

import backtrader as bt
import numpy as np

from ..arrays import Floats, Ints
from ..ledger import Ledger
from ..plugin.comminfo import ForexCommInfo
from ..plugin.feed import PriceFeed
from ..plugin.stats import GPStats
from ..prices.span import Span
from ..rules.score import SCORES
from .study import Study


def replay(study: Study) -> Ledger:
    """The study's fixed settings, with real orders on the stock broker."""
    cerebro = _cerebro(study.trimmed())
    cerebro.addstrategy(study.strategy, start=study.times[0], **study.given)
    ledger: Ledger = cerebro.run()[0].analyzers.gpstats.ledger
    return ledger


def optstrategy_scores(study: Study, spans: Sequence[Span], indices: Ints) -> Floats:
    """The SCORES, in an array of shape (spans, combinations, scores)."""
    return np.array([_optstrategy(study.on(span).trimmed(), indices) for span in spans], float)


def _optstrategy(study: Study, indices: Ints) -> list[list[float]]:
    """`optstrategy` takes a product, so it gets each run of combinations along the last axis."""
    axes, rows = list(study.grid.axes), []
    keys = study.grid.keys(axes[:-1], indices)
    for group in np.split(indices, np.flatnonzero(np.diff(keys)) + 1):
        combinations = [study.grid.combination(index) for index in group.tolist()]
        shared = study.given | combinations[0] | {"start": study.times[0]}
        params = {name: [value] for name, value in shared.items()}
        params |= {name: [values[name] for values in combinations] for name in axes[-1:]}
        cerebro = _cerebro(study)
        cerebro.optstrategy(study.strategy, **params)
        for [run] in cerebro.run(maxcpus=1):
            stats = run.analyzers.gpstats.get_analysis()
            rows.append([stats[name] for name in SCORES])
    return rows


def _cerebro(study: Study) -> Any:
    account = dict(study.account)
    cerebro = bt.Cerebro(stdstats=False)
    cerebro.adddata(PriceFeed(dataname=study.prices, name=study.symbol))
    cerebro.broker.setcash(account.pop("cash"))
    cerebro.broker.addcommissioninfo(
        ForexCommInfo(symbol=study.symbol, conversion=study.conversion, **account)
    )
    cerebro.addanalyzer(GPStats)
    return cerebro
