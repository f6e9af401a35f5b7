"""Print the tables of docs/benchmarks.md, or the parts of it that are named."""

import argparse
import os
from importlib import import_module

PARTS = {
    "sweeps": "Sweeps",
    "searches": "Larger searches",
    "backtests": "One backtest",
    "forecasts": "Forecasts",
    "reading": "Reading prices",
    "commands": "Commands",
    "calibration": "Tests for luck",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    os.environ["RAYON_NUM_THREADS"] = "1"  # vectorbt's Rust engine gets one thread, as ours does.
    os.environ["TQDM_DISABLE"] = "1"  # backtesting.py's progress bar.

    for part in parts:
        print(f"\n## {PARTS[part]}\n\n| What | Against | Figure | Goal | Detail |")
        print("|---|---|--:|---|---|")
        for row in import_module(f"benchmarks.{part}").measure():
            print(row.markdown(), flush=True)
