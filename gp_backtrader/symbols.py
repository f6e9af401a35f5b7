"""Telling a currency pair from any other symbol."""

import re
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

# Brokers mark account types with a suffix: GBPJPY.r, GBPJPYm, GBPJPY#, GBPJPY_i.
_PAIR = re.compile(r"(?i:([a-z]{3})[ /_.-]?([a-z]{3})(?:=x|[._#+!-]\w{0,5})?)[a-z]{0,5}")


class Pair(NamedTuple):
    """A price is the number of `quote` units that one `base` unit costs."""

    base: str
    quote: str

    def __str__(self) -> str:
        return self.base + self.quote


def as_pair(symbol: str) -> Pair | None:
    """The pair that `GBPJPY`, `gbp/jpy`, `GBPJPY=X` or `GBPJPY.r` names; None for the rest."""
    # Yahoo leaves the dollar out of its pairs: JPY=X is USDJPY.
    match = _PAIR.fullmatch(re.sub(r"(?i)^(?=[a-z]{3}=x$)", "USD", symbol.strip()))
    if match is None:
        return None
    pair = Pair(match[1].upper(), match[2].upper())
    return pair if pair.base != pair.quote and CURRENCIES.issuperset(pair) else None
