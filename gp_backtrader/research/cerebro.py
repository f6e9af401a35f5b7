"""Running a study in backtrader."""

from itertools import groupby
from typing import Any

import backtrader as bt
import numpy as np

from ..arrays import Floats, Ints
from ..ledger import Ledger
from ..plugin.comminfo import ForexCommInfo
from ..plugin.feed import PriceFeed
from ..plugin.stats import GPStats
from ..rules.score import SCORES
from .study import Study


def replay(study: Study) -> Ledger:
    """The study's fixed settings, with real orders on the stock broker."""
    cerebro = _cerebro(study.trimmed())
    cerebro.addstrategy(study.strategy, start=study.times[0], **study.given)
    ledger: Ledger = cerebro.run()[0].analyzers.gpstats.ledger
    return ledger


def optstrategy_scores(study: Study, indices: Ints) -> Floats:
    """A row of SCORES for each combination. Neighbours on the last axis share a Cerebro."""
    *others, last = study.grid.axes or [None]
    rows = []
    for _, group in groupby(
        indices.tolist(), lambda index: study.grid.keys(others, np.array(index))
    ):
        combinations = [study.grid.combination(index) for index in group]
        fixed = study.given | combinations[0] | {"start": study.times[0]}
        params = {name: [value] for name, value in fixed.items()}
        if last is not None:
            params[last] = [combination[last] for combination in combinations]
        cerebro = _cerebro(study)
        cerebro.optstrategy(study.strategy, **params)
        for run in cerebro.run(maxcpus=1):
            stats = run[0].analyzers.gpstats.get_analysis()
            rows.append([stats[name] for name in SCORES])
    return np.array(rows, dtype=float)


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
