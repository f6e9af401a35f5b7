"""Files of dated swaps, as people save them."""

import pandas as pd
import pytest

from gp_backtrader import InputError
from gp_backtrader.prices.swap_file import read_swaps

TIMES = pd.DatetimeIndex(["2023-01-02", "2023-03-15", "2024-02-01"], name="time").as_unit("us")
SWAPS = pd.DataFrame({"swap_long": [1.25, 0, -0.5], "swap_short": [-2.5, -0.125, 0]}, TIMES)
PLAIN = SWAPS.to_csv()
HEADER = "Date,Long,Short\n"


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, saved_in="utf-8", **options):
        (tmp_path / "swaps.csv").write_bytes(text.encode(saved_in))
        return read_swaps(tmp_path / "swaps.csv", **options)

    return save_and_read


SAVED = {
    "plain": PLAIN,
    "no header": SWAPS.to_csv(header=False),
    "short first": SWAPS.iloc[:, ::-1].to_csv(header=["Swap Short", "Swap Long"]),
    "buy and sell": SWAPS.to_csv(header=["BUY", "SELL"]),
    "joined words": SWAPS.to_csv(header=["SWAPLONG", "ShortSwap"]),
    "Japanese": SWAPS.to_csv(header=["買スワップ", "売スワップ"], index_label="日付"),
    "date last": SWAPS.assign(Pair="GBPJPY", Date=TIMES).to_csv(index=False),
    "decimal commas": SWAPS.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": SWAPS.to_csv(sep="\t", decimal=",", date_format="%m/%d/%Y", header=False),
    "newest first": SWAPS[::-1].to_csv(),
    "local midnight": SWAPS.tz_localize("Asia/Tokyo").to_csv(),
    "titles and copies": "Swaps of my broker\n\n" + PLAIN + "\n" + PLAIN,
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", SAVED)
def test_ways_of_saving(read, kind, encoding):
    pd.testing.assert_frame_equal(read(SAVED[kind], encoding), SWAPS)


@pytest.mark.parametrize("rows", [1, 3])
def test_workbook(tmp_path, rows):
    SWAPS[:rows].to_excel(tmp_path / "swaps.xlsx")
    pd.testing.assert_frame_equal(read_swaps(tmp_path / "swaps.xlsx"), SWAPS[:rows])


def test_times_with_an_offset_are_in_utc(read):
    assert list(read("2024-01-02 17:00-05:00,1,2").index) == [pd.Timestamp("2024-01-02 22:00")]


def test_the_spacing_of_a_few_dates_does_not_settle_their_order(read):
    text = HEADER + "".join(f"{date}/2024,1,2\n" for date in ("01/03", "02/03", "03/03", "04/09"))
    with pytest.raises(InputError, match=r"line 2: .* may be .*dayfirst"):
        read(text)
    assert read(text, dayfirst=True).index[0] == pd.Timestamp("2024-03-01")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("Date,Long\n2024-01-02,1\n", "not one long and one short column"),
        ("Date,A,B\n2024-01-02,1,2\n", "not one long and one short column"),
        ("Date,Long (points),Short (points)\n2024-01-02,10,20\n", "not in pips"),
        ("Date,Long %,Short %\n2024-01-02,1,2\n", "not in pips"),
        ("日付,買スワップポイント,売スワップポイント\n2024-01-02,90,-95\n", "not in pips"),
        ("2024-01-02,1,5,-2,5\n", "not one long and one short column"),
        (HEADER + "2024-01-02,1,2\n2024-01-03,,2\n", "line 3: a swap is missing"),
        (HEADER + "2024-01-02,1,2\n2024-01-03,1%,2\n", "line 3: '1%' is not a"),
        (HEADER + "2024-01-02,1,2\n2024-02-30,1,2\n", "line 3: '2024-02-30' is not a date"),
        (HEADER + "2024-01-02,1,2\n2024-01-02,1,3\n", "line 3: an earlier line has other swaps"),
        (HEADER + "2024-01-02,1,2\n" * 2 + "2024-01-03,1,5,2\n", "line 4: more cells"),
        (HEADER + "2024-02-30,1,2\n", "line 2: '2024-02-30' is not a date"),
    ],
)
def test_message_names_the_file_the_cause_and_a_remedy(read, text, cause):
    with pytest.raises(InputError, match=rf"swaps\.csv.*{cause}.*; \w"):
        read(text)


def test_a_few_decimal_commas_among_whole_swaps(tmp_path):
    rows = [f"2023-01-{day:02}\t15\t-18" for day in range(2, 20)] + ["2023-01-20\t0,5\t-1,2"]
    (tmp_path / "swaps.csv").write_text("\n".join(["Date\tLong\tShort", *rows]))
    assert read_swaps(tmp_path / "swaps.csv").iloc[-1].tolist() == [0.5, -1.2]
