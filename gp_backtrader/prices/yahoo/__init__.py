"""Prices from Yahoo Finance."""

from .download import download_prices

__all__ = ["download_prices"]
