import numpy as np
import pytest

import gp_backtrader as gp
from gp_backtrader.report import palette
from gp_backtrader.report.formats import headline, setting_text, stat_label, stat_text
from tests.markets import random_walk


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("average_holding_days", 7331.4, "7,331"),
        ("average_holding_days", 0.0000694, "0.0000694"),
        ("objective", 1234567.8, "1,234,568"),
        ("objective", 100.0, "100"),
        ("objective", 0.0, "0"),
        ("objective", -np.inf, "-inf"),
    ],
)
def test_no_figure_has_an_exponent(name, value, text):
    assert stat_text(name, value) == text


def test_nor_has_a_setting():
    assert [setting_text(value) for value in (1e-6, 0.1 + 0.2, 1e4)] == ["0.000001", "0.3", "10000"]


def test_a_forward_statistic_keeps_a_names_capital():
    assert stat_label("forward_sharpe") == "Forward Sharpe ratio"
    assert stat_label("forward_return_pct") == "Forward return"


@pytest.mark.parametrize(
    ("freq", "name"),
    [("B", "D1"), ("4h", "H4"), ("15min", "M15"), ("W", "W1"), ("MS", "MN1"), ("5s", "5 s")],
)
def test_the_heading_has_the_time_frame(freq, name):
    assert f"26 bars ({name})" in headline(gp.backtest(random_walk(0, 60, freq=freq)).study)


def luminance(colour):
    channels = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize(
    ("light", "dark"),
    [
        (palette.PALE_GAIN, palette.INK),
        (palette.PALE_LOSS, palette.INK),
        (palette.PALE_PURPLE, palette.INK),
        (palette.NEUTRAL, palette.RUIN),
    ],
)
def test_figures_on_a_cell_have_the_contrast_that_wcag_asks_for(light, dark):
    assert (luminance(light) + 0.05) / (luminance(dark) + 0.05) >= 4.5
