"""The `gp-backtrader` command, with `run` as its default: `python run_backtest.py --help`."""

import sys

from gp_backtrader.cli.main import main

if __name__ == "__main__":
    arguments = sys.argv[1:]
    names_a_command = bool(arguments) and not arguments[0].startswith("-")
    raise SystemExit(main(arguments if names_a_command else ["run", *arguments]))
