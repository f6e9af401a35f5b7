import subprocess
import sys

import pytest

import gp_backtrader as gp
from tests.markets import ROOT


def test_a_pair_is_the_cross_of_the_ecbs_first_fixings():
    # On 1999-01-04 a euro cost 1.1789 dollars, 133.73 yen and 0.7111 pounds.
    assert gp.bundled_prices("EURUSD").iloc[0].tolist() == [1.1789] * 4
    assert gp.bundled_prices("gbp/jpy").iloc[0].tolist() == [188.061] * 4
    assert gp.bundled_prices("GBPUSD").iloc[0].tolist() == [1.65785] * 4
    assert gp.bundled_prices("gbp/jpy").attrs["symbol"] == "GBPJPY"


def test_changing_the_prices_leaves_the_next_call_alone():
    prices = gp.bundled_prices("EURUSD")
    prices.iloc[0] = 0
    assert gp.bundled_prices("EURUSD").iloc[0, 0] == 1.1789


@pytest.mark.parametrize("symbol", ["USDBRL", "ORCL"])
def test_other_symbols_are_refused(symbol):
    with pytest.raises(ValueError, match="use a file or Yahoo"):
        gp.bundled_prices(symbol)


def test_the_script_rebuilds_the_rates_from_the_ecbs_layout(tmp_path):
    history, target = tmp_path / "eurofxref-hist.csv", tmp_path / "rates.csv"
    history.write_text(
        "Date,USD,JPY,BGN,GBP,CHF,AUD,CAD,NZD,\n"
        "2020-01-03,1.10,120,N/A,0.8,1.0,1.6,1.4,1.7,\n"
        "2020-01-02,1.2,121,1.9,0.9,1.1,1.7,1.5,1.8,\n"
    )
    script = ROOT / "data" / "rebuild_rates.py"
    subprocess.run([sys.executable, script, history, "--to", target], check=True)
    assert target.read_text().splitlines() == [
        "date,USD,JPY,GBP,CHF,CAD,AUD,NZD",
        "2020-01-02,1.2,121,0.9,1.1,1.5,1.7,1.8",
        "2020-01-03,1.10,120,0.8,1.0,1.4,1.6,1.7",
    ]
