"""A file of dated swaps."""

from os import PathLike

import pandas as pd


def read_swaps(path: str | PathLike[str], dayfirst: bool | None = None) -> pd.DataFrame:
    table = pd.read_csv(path, index_col=0, parse_dates=True)
    return table.set_axis(["swap_long", "swap_short"], axis=1)
