"""backtrader's own sizers and analyzers, made right for a margin account.

They assume that cash buys shares: that it is in the prices' currency, and is what is left after
paying for the positions. A balance is neither. Each such object is adapted for one run.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import backtrader as bt

from ...rules.money import tidy
from ..comminfo import ForexCommInfo


def adapt_stock_parts(broker: Any) -> ExitStack:
    """Adapt those of the running strategies. Closing the result leaves them as they were."""
    undo = ExitStack()

    def wrap(part: Any, method: str, wrapper: Callable[..., Any]) -> None:
        setattr(part, method, partial(wrapper, broker, part, getattr(part, method)))
        undo.callback(delattr, part, method)

    for strategy in broker.cerebro.runningstrats if broker.forex_schemes() else ():
        if isinstance(strategy.sizer, bt.sizers.PercentSizer):
            wrap(strategy.sizer, "_getsizing", _size_from_converted_cash)
        for analyzer in _with_children([*strategy.analyzers, *strategy._slave_analyzers]):
            if isinstance(analyzer, bt.analyzers.GrossLeverage):
                wrap(analyzer, "notify_fund", _tell_cash_less_gross_worth)
            elif isinstance(analyzer, bt.analyzers.PositionsValue) and analyzer.p.cash:
                wrap(analyzer, "next", _record_cash_less_net_worth)
    return undo


def follows_orders(strategy: Any) -> bool:
    """Whether anything could tell that it is sent only fills, which are half of all notifications.

    backtrader's own classes and ours read nothing else.
    """
    observers = strategy.getobservers()
    analyzers = [*strategy.analyzers, *strategy._slave_analyzers]
    analyzers += [analyzer for observer in observers for analyzer in observer._analyzers]
    parts = [strategy, strategy.sizer, *observers, *_with_children(analyzers)]
    homes = {type(part).__module__.partition(".")[0] for part in parts}
    return not homes <= {"backtrader", "gp_backtrader"} or "notify_order" in vars(strategy)


def _with_children(analyzers: list[Any]) -> Iterator[Any]:
    for analyzer in analyzers:
        yield analyzer
        yield from _with_children(analyzer._children)


def _size_from_converted_cash(
    broker: Any, sizer: Any, stock: Any, scheme: Any, cash: float, data: Any, isbuy: bool
) -> Any:
    if not isinstance(scheme, ForexCommInfo) or broker.getposition(data).size:
        return stock(scheme, cash, data, isbuy)
    return max(tidy(stock(scheme, cash / scheme.rate(data.close[0]), data, isbuy)), 0)


def _tell_cash_less_gross_worth(
    broker: Any, analyzer: Any, stock: Any, cash: float, value: float, *fund: float
) -> None:
    stock(value * (1 - broker.get_leverage()), value, *fund)


def _record_cash_less_net_worth(broker: Any, analyzer: Any, stock: Any) -> None:
    stock()
    row = next(reversed(analyzer.rets.values()))
    row[-1] = broker.getvalue() - sum(row[:-1])
