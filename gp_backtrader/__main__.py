"""`python -m gp_backtrader` is the `gp-backtrader` command."""

from .cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
