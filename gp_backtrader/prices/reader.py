"""Prices from files, as brokers, price sites and spreadsheets save them."""

import io
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .bars import RawBars
from .files.binary import hst_bars, parquet_frame
from .files.joining import joined
from .files.rows import table_bars
from .files.sources import Source, blaming, sources_in
from .files.table import Table
from .frame_bars import frame_bars
from .frames import with_symbol
from .pair_names import pair_in
from .pipeline import prices_from
from .price_arrays import Attrs
from .refusals import refuse_past_limit
from .timeframes import Timeframe

FilePath = str | PathLike[str]


def read_prices(
    path: FilePath | Iterable[FilePath],
    dayfirst: bool | None = None,
    repair: bool = True,
    column: str | None = None,
    timeframe: str | None = None,
    encoding: str | None = None,
    *,
    symbol: str | None = None,
) -> pd.DataFrame:
    """Clean prices from a file, or from several files of one symbol.

    Args:
        path: Text, a workbook, Parquet or MetaTrader's .hst, perhaps zipped or gzipped; or a list
            of them, in any order.
        dayfirst: How to read 01/02/2024 where the file itself does not tell.
        repair: False keeps the closes of Yahoo's daily forex bars as written.
        column: The heading of the price, where there are several. A word that several headings
            share, such as a ticker or "ask", takes that set of prices.
        timeframe: Builds longer bars, such as "M5", "H4", "D1" or "W1". Ticks need one.
        encoding: The text's encoding, such as "cp1251", where it is not found by itself.
        symbol: As for `as_prices`. By default, the currency pair that the file names.

    Returns:
        Prices as `as_prices` gives them, with no further columns.

    Raises:
        InputError: Naming the file, the line and the remedy, if anything is ambiguous or broken.
    """
    files = _files(path)
    longer = None if timeframe is None else Timeframe.named(timeframe)
    parts: list[tuple[str, RawBars]] = []
    for source in sources_in(files):
        with blaming(source):
            raw = _read(source, symbol, encoding, column=column, dayfirst=dayfirst)
            parts.append((source.name, raw))
            refuse_past_limit(sum(len(raw.bars) for _, raw in parts))

    paths = [str(file.resolve()) for file in files]
    others = f" and {len(files) - 1} more" if len(files) > 1 else ""
    options = {"dayfirst": dayfirst, "repair": repair, "column": column, "encoding": encoding}
    origin = {"data": paths if others else paths[0], **options, "timeframe": longer and longer.name}
    attrs: Attrs = {"source": files[0].name + others, "origin": origin}
    with blaming(f"{files[0]}{others}"):
        raw = joined(parts)
        parts.clear()  # or millions of ticks would be held twice
        return prices_from(raw, with_symbol(attrs, raw.pair, symbol), longer, repair=repair).frame


def _files(path: FilePath | Iterable[FilePath]) -> list[Path]:
    given = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    files = [Path(file).expanduser() for file in given if isinstance(file, str | PathLike)]
    if not files or len(files) < len(given) or isinstance(path, pd.DataFrame | io.IOBase):
        raise InputError("give the path of a price file, or a list of them; for a frame, as_prices")
    return files


def _read(source: Source, symbol: str | None, encoding: str | None, **options: Any) -> RawBars:
    in_name = pair_in(Path(source.member or "").stem) or pair_in(source.path.stem)
    symbol = symbol or in_name
    if source.kind == "hst":
        raw = hst_bars(source)
    elif source.kind == "parquet":
        frame = parquet_frame(source)
        raw = frame_bars(frame, symbol, **options)
        raw = raw._replace(pair=raw.pair or pair_in(str(frame.attrs.get("symbol"))))
    else:
        raw = table_bars(Table(source, encoding), symbol, **options)
    if raw.pair and in_name not in (None, raw.pair):
        note = f"check the symbol: the file's name says {in_name}, but its contents say {raw.pair}"
        return raw._replace(notes=(*raw.notes, note))
    return raw._replace(pair=raw.pair or in_name)
