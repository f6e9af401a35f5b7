"""Prices from a file, as brokers, price sites and spreadsheets save them."""

import re
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import InputError
from ..symbols import as_pair
from ..wording import counted
from .bars import read_bars
from .cleaning import clean, has_dated_bars, typical_step
from .fault import FileError
from .frame import COLUMNS, checked_prices, stamp
from .layout import find_layout, holds_bars
from .table import Table, sheet_tables, text_table

# Two codes at the start of a word: joined (USDJPYDaily), or parted and then whole (GBP_JPY).
_CODES_IN_NAME = re.compile(r"(?<![a-z])(?=([a-z]{6}|[a-z]{3}[ _.-][a-z]{3}(?![a-z])))", re.I)
_WORD_NOT_CODE = re.compile(r"(?<![A-Za-z])([Aa]ll|[Tt]op)(?![a-z])")
_TOO_FEW_TO_JUDGE = 4


def read_prices(
    path: str | PathLike[str], dayfirst: bool | None = None, repair: bool = True
) -> pd.DataFrame:
    """Cleaned prices from a text file or an xlsx workbook; `.attrs["notes"]` counts the repairs.

    `dayfirst` says how to read 01/02/2024 where the file itself does not tell. `repair=False`
    keeps the closes of Yahoo's daily forex bars as written. Whatever is ambiguous or broken
    raises an InputError that names the file, the line and the remedy.
    """
    file = Path(path).expanduser()
    try:
        prices = _read(file, dayfirst, repair)
    except OSError as error:
        cause = "is a folder" if file.is_dir() else (error.strerror or "cannot be read").lower()
        raise InputError(f"{file}: {cause}; give the path of a readable price file") from None
    except ValueError as error:
        line = getattr(error, "line", None)
        raise InputError(f"{file}{f', line {line}' if line else ''}: {error}") from None
    prices.attrs["source"] = file.name
    prices.attrs["origin"] = {"data": str(file.resolve()), "dayfirst": dayfirst, "repair": repair}
    if pair := _pair_in_name(file.stem):
        prices.attrs["symbol"] = pair
    return prices


def _read(file: Path, dayfirst: bool | None, repair: bool) -> pd.DataFrame:
    table = _open_table(file)
    layout = find_layout(table)
    bars, text_lines = read_bars(table, layout, dayfirst)
    dated = has_dated_bars(bars.index)
    if not dated:
        bars = _in_utc(bars)
    _check_not_ticks(bars)
    _check_one_bar_a_time(bars)
    _check_column_order(bars)
    if not layout.header:
        _check_open_comes_first(bars)
    prices, repairs = clean(bars.drop(columns="offset"), dated=dated, repair=repair)
    if prices.empty:
        raise FileError("no row has all its prices above zero; export the bars again")
    notes = [f"skipped {counted(text_lines, 'line')} with no date"] if text_lines else []
    prices.attrs["notes"] = notes + repairs.notes()
    return checked_prices(prices)


def _open_table(file: Path) -> Table:
    with file.open("rb") as content:
        is_archive = content.read(4) == b"PK\x03\x04"
    if not is_archive:
        return text_table(file)
    sheets = sheet_tables(file)
    with_bars = [name for name, sheet in sheets.items() if holds_bars(sheet)]
    if len(with_bars) > 1:
        raise FileError(f"several sheets hold prices ({', '.join(with_bars)}); keep one in a file")
    return sheets[(with_bars or list(sheets))[0]]


def _in_utc(bars: pd.DataFrame) -> pd.DataFrame:
    has_offset = bars["offset"].notna().to_numpy()
    if not has_offset.any():
        return bars
    if not has_offset.all():
        raise FileError(
            f"the bar at {stamp(bars.index[int(has_offset.argmin())])} has no UTC offset, "
            "as others have; write all times one way"
        )
    return bars.set_axis(bars.index - bars["offset"].to_numpy(np.int64).astype("m8[m]"))


def _check_not_ticks(bars: pd.DataFrame) -> None:
    if len(bars) <= _TOO_FEW_TO_JUDGE or (bars["high"] > bars["low"]).any():
        return
    step = typical_step(bars.index)
    if pd.Timedelta(0) < step < pd.Timedelta(minutes=1):
        steps = np.abs(np.diff(bars.index.to_numpy()))
        if (steps == step.to_timedelta64()).mean() < 0.8:
            raise FileError("these are ticks, unevenly spaced; export bars of a minute or more")


def _check_one_bar_a_time(bars: pd.DataFrame) -> None:
    """A few repeated times are corrections, and exact copies are harmless; more are a loss."""
    if bars.index.is_unique:
        return
    repeated = bars.loc[bars.index.duplicated(keep=False), COLUMNS].dropna()
    times = repeated.reset_index(names="time").drop_duplicates()["time"]
    clashes = times[times.duplicated()]
    if len(clashes) >= _TOO_FEW_TO_JUDGE and len(clashes) > len(bars) / 10:
        raise FileError(
            f"{len(clashes):,} rows repeat a time with other prices, "
            f"first at {stamp(clashes.iloc[0])}; "
            "export bars (not ticks) of one symbol, with their times of day"
        )


def _check_column_order(bars: pd.DataFrame) -> None:
    opens, highs, lows, closes = (bars[column].to_numpy() for column in COLUMNS)
    strays = (np.maximum(opens, closes) > highs) | (np.minimum(opens, closes) < lows)
    if strays.sum() >= _TOO_FEW_TO_JUDGE and strays.mean() > 0.5:
        raise FileError(
            "most opens or closes lie outside the high and low, so the columns are not those of "
            "bars; head them Date, Open, High, Low and Close in the order that they have"
        )


def _check_open_comes_first(bars: pd.DataFrame) -> None:
    """A bar opens near the close before. yfinance's order, with its header cut off, fails this."""
    sample = bars.head(200).sort_index()
    gap = (sample["open"] - sample["close"].shift()).abs().median()
    gap_if_swapped = (sample["close"] - sample["open"].shift()).abs().median()
    if len(sample) >= 20 and gap_if_swapped < gap / 4:
        raise FileError("the close seems to come before the open; add a header that names them")


def _pair_in_name(name: str) -> str | None:
    pairs = {as_pair(codes) for codes in _CODES_IN_NAME.findall(_WORD_NOT_CODE.sub("#", name))}
    pairs.discard(None)
    return str(pairs.pop()) if len(pairs) == 1 else None
