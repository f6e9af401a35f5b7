"""Formats that are not text: workbooks, Parquet, and MetaTrader 4's history files."""

import io
import struct
import warnings
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from ...errors import InputError
from ..bars import Bars, RawBars
from ..frame import COLUMNS
from ..pair_names import pair_in
from ..refusals import refuse_past_limit
from .layout import is_bar
from .sources import Source

# Version, copyright, symbol, period and digits, in 148 bytes.
_HST_HEADER = struct.Struct("<i64x12s4xi60x")
_HST_BARS = {
    400: np.dtype(
        [("time", "<i4"), *((n, "<f8") for n in ("open", "low", "high", "close", "volume"))]
    ),
    401: np.dtype(
        [
            ("time", "<u4"),
            ("unused", "V4"),
            *((name, "<f8") for name in COLUMNS),
            ("volume", "<i8"),
            ("spread", "<i4"),
            ("real_volume", "<i8"),
        ]
    ),
}


def hst_bars(source: Source) -> RawBars:
    content = source.read()
    record = _HST_BARS[int.from_bytes(content[:4], "little")]
    count, left_over = divmod(len(content) - _HST_HEADER.size, record.itemsize)
    if count < 1 or left_over:
        raise InputError("the history is empty or cut short; close MetaTrader and copy it again")
    refuse_past_limit(count)
    _, symbol, digits = _HST_HEADER.unpack_from(content)
    rows = np.frombuffer(content, record, offset=_HST_HEADER.size)
    times = rows["time"].astype("M8[s]").astype("M8[us]")
    bars = Bars(times, {name: rows[name].astype(float) for name in (*COLUMNS, "volume")})
    if "spread" in (record.names or ()):
        bars = bars.with_columns(spread=rows["spread"].clip(0) / 10.0 ** np.clip(digits, 0, 10))
    return RawBars(bars, pair=pair_in(symbol.partition(b"\0")[0].decode("latin-1")))


def parquet_frame(source: Source) -> pd.DataFrame:
    try:
        file = pq.ParquetFile(pa.BufferReader(source.read()))
        refuse_past_limit(file.metadata.num_rows)
        frame: pd.DataFrame = file.read().to_pandas()
    except pa.ArrowException:
        raise InputError("a damaged Parquet file; save it again") from None
    return frame


def workbook_text(source: Source) -> bytes:
    """The sheet of prices as text in UTF-8, to be read by the same rules."""
    book = io.BytesIO(source.read())
    try:
        # calamine warns of a default that pandas relies on, which a user can do nothing about.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheets = pd.read_excel(book, None, header=None, dtype=object, engine="calamine")
    except CalamineError:
        raise InputError("not a workbook that can be opened; save the prices as CSV") from None
    texts = {name: sheet.map(_cell_text) for name, sheet in sheets.items() if sheet.size}
    if not texts:
        raise InputError("no sheet has rows of prices or rates; export them again")
    bars = {name: sum(map(is_bar, texts[name][:300].to_numpy().tolist())) for name in texts}
    if len(several := [str(name) for name in bars if bars[name] > 1]) > 1:
        raise InputError(f"several sheets hold prices ({', '.join(several)}); keep one in a file")
    sheet = texts[max(bars, key=bars.__getitem__)]
    return sheet.to_csv(sep="\t", header=False, index=False).encode()


def _cell_text(cell: Any) -> str:
    # A date's midnight would clash with a column of times beside it.
    return "" if pd.isna(cell) else " ".join(str(cell).split()).removesuffix(" 00:00:00")
