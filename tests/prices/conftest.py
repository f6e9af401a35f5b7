import pytest

from gp_backtrader.prices.reader import read_prices
from tests.prices.yahoo_stand_in import yahoo  # noqa: F401


@pytest.fixture
def read(tmp_path):
    """Save text or bytes as a file, and read it as prices."""

    def save_and_read(content, name="prices.csv", saved_in="utf-8", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(saved_in))
        return read_prices(path, **options)

    return save_and_read
