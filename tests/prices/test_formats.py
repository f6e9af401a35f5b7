"""Archives, binary formats, and several files of one symbol."""

import bz2
import gzip
import io
import lzma
import random
import struct
import zipfile

import numpy as np
import pandas as pd
import pytest

from gp_backtrader import InputError, read_prices
from gp_backtrader.prices.files import sources
from tests.prices.made_up import as_text, assert_same_bars, random_bars, weekdays

BARS = random_bars(weekdays())
TEXT = as_text(BARS).encode()


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def history(version):
    header = struct.pack("<i64s12sii60x", version, b"made up", b"GBPJPYm", 1440, 3)
    rows = [(int(time.timestamp()), *bar) for time, *bar in BARS.itertuples()]
    if version == 400:
        return header + b"".join(struct.pack("<i5d", t, o, lo, h, c, 7) for t, o, h, lo, c in rows)
    return header + b"".join(struct.pack("<q4dqiq", *row, 7, 25, 0) for row in rows)


def workbook():
    content = io.BytesIO()
    BARS.to_excel(content)
    return content.getvalue()


FORMATS = {
    "gzip": gzip.compress(TEXT),
    "bzip2": bz2.compress(TEXT),
    "xz": lzma.compress(TEXT),
    "zip": zipped(**{"bars.csv": TEXT, "bars.txt": "A report", "__MACOSX/._bars.csv": "\0"}),
    "zipped txt": zipped(**{"daily/bars.txt": TEXT, "README.md": "About"}),
    "zipped months": zipped(**{"2.csv": as_text(BARS[20:]), "1.csv": as_text(BARS[:20])}),
    "workbook": workbook(),
    "zipped workbook": zipped(**{"bars.xlsx": workbook(), "bars.txt": "A report"}),
    "parquet": BARS.to_parquet(),
    "hst 400": history(400),
    "hst 401": history(401),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_known_by_its_contents(read, kind):
    prices = read(FORMATS[kind])
    assert_same_bars(prices, BARS)
    assert prices.attrs["notes"] == []


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_cut_short_is_refused(read, kind):
    chance = random.Random(0)
    for _ in range(8):
        with pytest.raises(InputError, match=r"prices\.csv.*; \w"):
            read(FORMATS[kind][: chance.randrange(5, len(FORMATS[kind]) - 30) | 1])


def test_a_history_has_its_symbol_volume_and_spread(read):
    prices = read(history(401))
    assert prices.attrs["symbol"] == "GBPJPY"
    assert prices.iloc[0, 4:].to_dict() == {"volume": 7, "spread": 0.025}


def test_several_files_are_joined_in_order_of_time(tmp_path):
    paths = [tmp_path / "GBPJPY_2.zip", tmp_path / "GBPJPY_1.csv"]
    paths[0].write_bytes(zipped(**{"2.csv": BARS[19:].assign(volume=3).to_csv()}))
    paths[1].write_text(as_text(BARS[:20]))
    prices = read_prices(paths, encoding="ascii")
    assert_same_bars(prices, BARS)
    assert prices["volume"].tolist() == [0] * 19 + [3] * 21
    assert prices.attrs["notes"] == ["dropped 1 bar whose time is repeated by a later row"]
    origin = dict(prices.attrs["origin"])
    assert origin["encoding"] == "ascii"
    pd.testing.assert_frame_equal(read_prices(origin.pop("data"), **origin), prices)


def test_files_of_two_symbols_are_refused(read):
    with pytest.raises(InputError, match="the files are of EURUSD and GBPJPY"):
        read(zipped(**{"GBPJPY.csv": TEXT, "EURUSD.csv": TEXT}))
    bars = random_bars(weekdays(42))
    with pytest.raises(InputError, match="40 rows repeat a time with other prices"):
        read(zipped(**{"gold.csv": as_text(bars[:-1]), "silver.csv": as_text(bars[1:] / 1.5)}))


@pytest.mark.parametrize("inner", [BARS, BARS[:9], BARS[9:], BARS[9:20] * 1.001])
def test_a_file_within_the_span_of_another_is_given_twice(read, inner):
    with pytest.raises(InputError, match=r"given twice.* of part\.csv lies within .* whole\.csv"):
        read(zipped(**{"whole.csv": TEXT, "part.csv": as_text(inner)}))


def test_an_error_names_the_file_in_the_archive(read):
    with pytest.raises(InputError, match=r"prices\.csv, 2\.csv, line 2: '2023-02-30'"):
        read(zipped(**{"1.csv": TEXT, "2.csv": TEXT.replace(b"2023-01-02", b"2023-02-30")}))


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped(**{"a.csv": text})])
def test_an_archive_that_unpacks_past_the_limit_is_never_parsed(read, monkeypatch, pack):
    monkeypatch.setattr(sources, "MAX_BARS", 1_000)
    monkeypatch.setattr(sources, "MAX_BYTES", sources.BLOCK)
    with pytest.raises(InputError, match=r"over the limit of .* unpacked"):
        read(pack(b"no prices here\n" * 300_000))


@pytest.mark.parametrize("path", [[], None, BARS, [3]])
def test_what_is_not_a_path(path):
    with pytest.raises(InputError, match="give the path"):
        read_prices(path)


def test_files_of_two_time_frames_are_refused(read):
    hours = random_bars(pd.date_range("2024-01-01", periods=40, freq="h"))
    few = random_bars(weekdays(3, start="2023-06-01"))
    with pytest.raises(InputError, match=r"hours\.csv has H1 bars, and days\.csv has D1"):
        read(zipped(**{"days.csv": TEXT, "few.csv": few.to_csv(), "hours.csv": hours.to_csv()}))


def test_a_quiet_month_is_of_the_same_time_frame(read):
    bars = random_bars(pd.date_range("2024-01-01", periods=900, freq="min"))
    busy, quiet = bars[:300], bars.iloc[300 + np.cumsum([1, 2, 2, 3, 2, 1, 4] * 5)]
    prices = read(zipped(**{"1.csv": busy.to_csv(), "2.csv": quiet.to_csv()}))
    assert_same_bars(prices, pd.concat([busy, quiet]))
