"""`--scheduler`: a Dask cluster to run on."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from ..errors import InputError

_SECONDS_TO_WAIT = 10


@contextmanager
def cluster(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: in the project, pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=_SECONDS_TO_WAIT)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}; check the address") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
        except TimeoutError:
            raise InputError(f"the Dask cluster at {address} has no workers; start some") from None
        yield client.get_executor(pure=False)
