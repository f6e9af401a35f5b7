"""What a column's heading says that it holds, in the languages that price sites export."""

import re
import unicodedata
from typing import NamedTuple

# In order of precedence: "Close time" is a time, and "Close price" a close.
_WORDS = {
    "time": """date time datetime timestamp t hour unix epoch dtyyyymmdd data datum fecha tarih
        tanggal ngày zeit uhrzeit hora heure ora tijd czas дата время 日付 日付け 日時 時刻 日期
        时间 날짜""",
    "volume": """volume vol v tickvol tickvolume volumen volumi wolumen umsatz hac объём объем
        出来高 交易量 成交量 거래량""",
    "symbol": "symbol ticker pair instrument",
    "open": """open opening o abertura apertura ouv ouverture eröffnung eröffn eröffnungskurs
        erster otwarcie acilis pembukaan öppen öppning mở откр открытие 始値 开盘 开盘价 開市
        시가""",
    "high": """high highest h max máxima máximo maximum massimo haut hoch höchstkurs tageshoch hoog
        najwyższy yüksek tertinggi högst högsta cao макс максимум 高値 高 最高 最高价 고가""",
    "low": """low lowest l min mínima mínimo minimum bas tief tiefstkurs tagestief laag najniższy
        düşük terendah lägst lägsta thấp мин минимум 安値 低 最低 最低价 저가""",
    "close": """close closing c fechamento cierre clôture fermeture chiusura schluss schlusskurs
        slot zamknięcie kapanis закр закрытие 終値 收盘 收盘价 收市 종가""",
    "last": """last price último dernier zuletzt letzter kurs laatste ostatnio şimdi terakhir
        senaste settle fiyat lần cuối цена""",
}
_SIDES = re.compile(r"(bid|ask|mid)")


class Heading(NamedTuple):
    """`Bid Open` has the role "open" and the qualifier "bid". An unknown heading has no role."""

    role: str
    qualifier: str


def unaccented(text: str) -> str:
    letters = unicodedata.normalize(
        "NFKD", text.casefold().replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
    )
    return unicodedata.normalize("NFC", "".join(c for c in letters if not unicodedata.combining(c)))


_ROLES = {role: set(unaccented(words).split()) for role, words in _WORDS.items()}


def read_heading(text: str) -> Heading:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("%", " percent ")
    words = re.findall(r"[^\W\d_]+", _SIDES.sub(r" \1 ", unaccented(spaced)))
    for role, known in _ROLES.items():
        if known.intersection(words):
            filler = known | _ROLES["last"] | {"plus"}  # "Open price", "Close/Last", "Plus haut"
            return Heading(role, " ".join(word for word in words if word not in filler))
    return Heading("last", words[0]) if words in (["bid"], ["ask"], ["mid"]) else Heading("", "")
