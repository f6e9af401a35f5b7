"""Print the table of docs/benchmarks.md, or the parts of it that are named."""

import argparse
import os
from importlib import import_module

PARTS = ("sweeps", "searches", "backtests", "forecasts", "reading", "commands", "calibration")

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    os.environ["RAYON_NUM_THREADS"] = "1"  # vectorbt's Rust engine gets one thread, as ours does.

    print("| What | Against | Figure | Goal | Detail |\n|---|---|--:|---|---|")
    for part in parts:
        for row in import_module(f"benchmarks.{part}").measure():
            print(row.markdown(), flush=True)
