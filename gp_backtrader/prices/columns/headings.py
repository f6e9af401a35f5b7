"""What a column's heading says that it holds, in the languages that price sites export."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..pair_names import pair_in, pairs_in

# In order of precedence: "Close time" is a time, and "Close price" a close.
_WORDS = {
    "change": """change chg percent pct return returns ret prev previous zmiana variation
        variacao 前日 変化率 涨跌幅""",
    "time": """date dates time datetime timestamp t unix epoch dtyyyymmdd data datum fecha tarih
        tanggal ngày zeit uhrzeit hora heure ora tijd czas дата время 日付 日付け 日時 時刻 時間
        年月日 取引日 日期 时间 날짜""",
    "spread": "spread スプレッド",
    "volume": """volume vol v tickvol tickvolume volumen volumi wolumen umsatz hac
        объём объем 出来高 売買高 交易量 取引数量 成交量 거래량""",
    "symbol": "symbol ticker pair instrument 通貨ペア 銘柄",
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
        senaste settle fiyat lần cuối цена 当日清算価格""",
}
# These count only as a whole heading: "Day" is a part of a date, and "Day high" is not.
_DATE_PART = re.compile(
    "(?P<year>year|yyyy|jahr|annee|ano|年)|(?P<month>month|monat|mois|mes|月)"
    "|(?P<day>day|tag|jour|dia|日)|(?P<hour>hour|stunde|時)|(?P<minute>minute|分)"
)
_SIDES = {"bid": "bid", "ask": "ask", "offer": "ask", "mid": "mid", "売": "bid", "買": "ask"}


class Column:
    """`Adj Bid Open` has the role "open", the side "bid" and the qualifier "adj"."""

    def __init__(self, place: int, names: list[str]) -> None:
        self.place = place  # from 0
        self.sample: list[str] = []  # its first cells that are not blank
        self.cells: Any = None  # all of them: in an Arrow array once loaded, and then as floats
        self.head(*names)

    def head(self, *names: str) -> None:
        """Give it its cell in each row of the header, the one with the role first."""
        self.names = list(names)
        self.role, self.side, self.qualifier = _meaning(names[0])  # no role, if it is unknown
        self.pair = pair_in(" ; ".join(names))

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(map(bool, map(test, self.sample))) > len(self.sample)


def unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.upper().casefold())  # upper, for Turkish i
    return unicodedata.normalize("NFC", "".join(c for c in letters if not unicodedata.combining(c)))


_ROLES = {role: set(unaccented(words).split()) for role, words in _WORDS.items()}
# Words that are found even with no space around them, as in bidopen or GBPJPY終値.
_IDEOGRAPHIC = [w for words in _ROLES.values() for w in words if len(w) > 1 and w >= "\u3040"]
_GLUED = re.compile(
    "|".join([*sorted(_IDEOGRAPHIC, key=len, reverse=True), *_SIDES, r"(?:price|close)\b"])
)


def headed_columns(header: list[list[str]], width: int) -> list[Column]:
    """Of a header's several rows, such as yfinance's, one has the roles."""
    main = max(reversed(header), key=known_roles, default=[])
    others = [row for row in header if row is not main]
    return [
        Column(n, [name, *(row[n] for row in others if any(row[n : n + 1]))])
        for n, name in enumerate([*main, *[""] * width][:width])
    ]


def known_roles(row: list[str]) -> int:
    return len({_meaning(name)[0] for name in row} - {""})


def words_of(text: str) -> list[str]:
    """A heading's words in lower case, without any currency pair."""
    for spelling in pairs_in(text):
        text = re.sub(rf"{re.escape(spelling)}(=[Xx])?", " ", text)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).replace("%", " percent ")
    return re.findall(r"[^\W\d_]+", _GLUED.sub(r" \g<0> ", unaccented(spaced)))


@lru_cache(maxsize=1024)
def _meaning(text: str) -> tuple[str, str, str]:
    """A heading's role, side and qualifier."""
    words = words_of(text)
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    words = [word for word in words if word not in _SIDES]
    if part := _DATE_PART.fullmatch(" ".join(words)):
        return str(part.lastgroup), "", ""
    # A letter stands for a word only at the end: mid_c is a close, and V1M is no volume.
    telling = {word for word in words if len(word) > 1 or not word.isascii()}.union(words[-1:])
    for role, known in _ROLES.items():
        if known & telling:
            filler = known | _ROLES["last"] | {"plus", "px"}  # Close/Last, Plus haut, PX_LAST
            return role, side, " ".join(word for word in words if word not in filler)
    return "last" if side else "", side, " ".join(words)
