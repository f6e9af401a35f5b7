"""What a symbol's name tells: whether it is a pair, its currency, and its usual pip."""

import re
from functools import lru_cache
from typing import NamedTuple

# ISO 4217 codes of currencies in use, and recently retired ones that histories still hold.
# Metals (XAU, XAG, XPD, XPT) are left out; CNH, the offshore yuan, is how brokers quote CNY.
_CODES = """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP
    BYN BZD CAD CDF CHF CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP
    GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES
    KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR
    MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB
    RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD
    TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""
CURRENCIES = frozenset(_CODES.split())

# In the market's order: of any two, the earlier is usually the base.
MAJORS = ("EUR", "GBP", "AUD", "NZD", "USD", "CAD", "CHF", "JPY")

# Currencies of which a dollar buys some tens or hundreds, and some thousands.
_HUNDREDS = """
    AFN ALL AMD ARS BDT BTN CLP CRC CVE DJF DOP DZD ETB GMD GYD HTG HUF INR ISK JMD JPY KES KGS
    KMF KPW KZT LKR LRD MKD MRU MUR MZN NGN NIO NPR PHP PKR RSD RUB SDG SOS THB TWD UAH UYU VUV
    XAF XOF XPF YER
"""
_THOUSANDS = "BIF CDF COP GNF IDR IQD IRR KHR KRW LAK LBP MGA MMK MNT PYG RWF TZS UGX UZS VND"
_SMALLNESS = dict.fromkeys(_HUNDREDS.split(), 1) | dict.fromkeys(_THOUSANDS.split(), 2)

# Brokers mark account types with a suffix: GBPJPY.r, GBPJPYm, GBPJPY#, GBPJPY_i.
_SUFFIX = r"(?i:=x|[._#+!-]\w{0,5})?[a-z]{0,5}"
_PAIR = re.compile(r"(?i:([a-z]{3})[ /_.-]?([a-z]{3}))" + _SUFFIX)
# Not every currency, since many a share's ticker ends in a code such as ALL or TOP.
_QUOTES = "|".join([*MAJORS, "BRL|CNH|CNY|HKD|INR|KRW|MXN|NOK|PLN|RUB|SEK|SGD|THB|TRY|ZAR"])
_PRICED_IN = re.compile(rf"(?i:[a-z0-9]{{3,6}}[ /_.-]?({_QUOTES})(?:(?<=usd)[tc])?){_SUFFIX}")


class Pair(NamedTuple):
    """A price is the number of `quote` units that one `base` unit costs."""

    base: str
    quote: str

    def __str__(self) -> str:
        return self.base + self.quote


@lru_cache(maxsize=1024)
def as_pair(symbol: str) -> Pair | None:
    """The pair that `GBPJPY`, `gbp/jpy`, `GBPJPY=X` or `GBPJPY.r` names; None for the rest."""
    # Yahoo leaves the dollar out of its pairs: JPY=X is USDJPY.
    match = _PAIR.fullmatch(re.sub(r"(?i)^(?=[a-z]{3}=x$)", "USD", symbol.strip()))
    if match is None:
        return None
    pair = Pair(match[1].upper(), match[2].upper())
    return pair if pair.base != pair.quote and CURRENCIES.issuperset(pair) else None


def quote_currency(symbol: str) -> str | None:
    """The currency that a pair, or the likes of XAUUSD and BTC-EUR, is priced in."""
    if pair := as_pair(symbol):
        return pair.quote
    match = _PRICED_IN.fullmatch(symbol.strip())
    return match[1].upper() if match else None


def usual_pip(pair: Pair) -> float:
    """About a ten-thousandth of the price: 0.0001 for EURUSD, 0.01 for USDJPY, 1e-6 for JPYUSD."""
    hundreds = min(_SMALLNESS.get(pair.quote, 0) - _SMALLNESS.get(pair.base, 0), 1)
    return float(f"1e{2 * hundreds - 4}")


def plain_name(symbol: str) -> str:
    """A name that all the spellings of one symbol share."""
    return str(as_pair(symbol) or symbol.strip().upper())
