"""Read the common spellings of a date and time, and refuse to guess between day and month."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from dateutil import parser

from clinsts.errors import ClinstsError
from clinsts.notes.options import ReadOptions

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")
_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|(?<!-)\d\d)(?!\d)[,T]?(.*)")
_NAMES_ITS_PARTS = re.compile(r"\d{4}[/.-]\d\d?[/.-]\d|.*[A-Za-z]{3}")
_COMPACT = re.compile(r"((?:19|2[0-2])\d{6})(\d{4}(?:\d\d(?:\.\d+)?)?(?:Z|[+-]\d{4})?)")
_EPOCH = re.compile(r"(1\d{9})(\d{3}|\d{6}|\d{9}|\.\d+)?")
_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_STRAY = "stray"
_SERIAL_ZERO = datetime(1899, 12, 30)
CLOCK = r"(?i)^T?\d\d?(:\d\d){1,2}([.,]\d+)? ?([ap]\.?m\.?)? ?([a-z]{1,4}|[+-]\d\d:?(\d\d)?)?$"
# Spreadsheets and databases put a bare time of day on their day zero.
_DAY_ZERO = re.compile(r"(1899-12-3[01]|1900-01-01|1970-01-01|12/30/1899|0?1/0?1/1900)[ T]")
_BARE_CLOCK = re.compile(r"(\d\d?)[.hH]?(\d\d)(?:\.?(\d\d))??( ?[AaPp][Mm])?|(\d\d?)( ?[AaPp][Mm])")
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "AEST": 10, "AEDT": 11},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10},
}


class TimeReader:
    """`all_times` gives the file's times in batches, and is called only to settle 03/04/2024."""

    def __init__(
        self, uri: str, options: ReadOptions, all_times: Callable[[], Iterable[list[str]]]
    ) -> None:
        self._uri = uri
        self._zone = ZoneInfo(options.timezone)
        self._chosen_order = options.date_order
        self._file_order = cache(lambda: _settle_order(all_times()))
        self.unread_clocks: set[str] = set()

    def read(self, value: str, clock: str = "") -> datetime | None:
        """The instant in UTC, or None if unreadable. A bare date is the last instant of its day."""
        try:
            moment = self._parse(value)
            if clock and (not isinstance(moment, datetime) or moment.time() == time.min):
                moment = self._at(moment, clock)
            if not isinstance(moment, datetime):
                moment = datetime.combine(moment, time.max)
            return (moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).astimezone(UTC)
        except (ValueError, ArithmeticError):
            return None

    def _at(self, day: date, clock: str) -> date:
        """A date with the time of day that another column holds."""
        try:
            plain = _plain_clock(clock)
            moment = self._parse(f"{day:%Y-%m-%d} {plain}" if re.match(CLOCK, plain) else clock)
            if isinstance(moment, datetime) and abs(moment.toordinal() - day.toordinal()) <= 1:
                return moment.replace(tzinfo=moment.tzinfo or getattr(day, "tzinfo", None))
        except (ValueError, ArithmeticError):
            pass
        self.unread_clocks.add(clock)
        return day

    def _parse(self, value: str) -> date:
        if value[4:5] != "-":
            if match := _YEAR_LAST.fullmatch(value):
                value = self._year_first(match)
            elif match := _COMPACT.fullmatch(value):
                value = f"{match[1]}T{match[2]}"
            elif match := _EPOCH.fullmatch(value):
                fraction = float("0." + (match[2] or "0").lstrip("."))
                return datetime.fromtimestamp(int(match[1]), UTC) + timedelta(seconds=fraction)
            elif _SERIAL.fullmatch(value):
                return _from_serial(value)
        if _ISO_DAY.fullmatch(value):
            return date.fromisoformat(value)
        if value[10:11] in ("T", " ") or value[8:9] == "T":
            with suppress(ValueError):
                return datetime.fromisoformat(value)
        return _from_words(value)

    def _year_first(self, match: re.Match[str]) -> str:
        first, second = int(match[1]), int(match[3])
        order = self._chosen_order or _order_shown(match)
        if not order and first != second and (order := self._file_order()) == _STRAY:
            raise ValueError("day or month first")
        if not order and first != second:
            raise ClinstsError(
                f"{self._uri} has dates such as {match.string[: match.end(4)]}, which could be "
                "month first or day first: set --date-order mdy or dmy"
            )
        month, day = (second, first) if order == "dmy" else (first, second)
        year = match[4] if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
        return f"{date(int(year), month, day)} {match[5].strip()}".strip()


def _order_shown(match: re.Match[str]) -> str | None:
    if int(match[1]) > 12:
        return "dmy"
    return "mdy" if int(match[3]) > 12 else None


def _settle_order(batches: Iterable[list[str]]) -> str | None:
    """The order that the first telling dates agree on. A few strays are not the file's fault."""
    year_last = total = 0
    for values in batches:
        matches = list(filter(None, map(_YEAR_LAST.fullmatch, values)))
        orders = set(filter(None, map(_order_shown, matches)))
        if orders:
            return orders.pop() if len(orders) == 1 else None
        year_last, total = year_last + len(matches), total + len(values)
    return _STRAY if year_last <= max(total > 2, total // 100) else None


def _plain_clock(clock: str) -> str:
    """14:30 for 1430, 14h30, 14.30 and 0.6041667 of a day."""
    if re.fullmatch(r"0[.,]\d{3,}|0[.,]\d", clock):
        seconds = min(round(float(clock.replace(",", ".")) * 86_400), 86_399)
        return str(timedelta(seconds=seconds))
    if match := _BARE_CLOCK.fullmatch(clock):
        hour, minute, second, half, bare_hour, bare_half = match.groups(default="")
        return f"{hour or bare_hour}:{minute or '00'}:{second or '00'}{half or bare_half}"
    return _DAY_ZERO.sub("", clock).removeprefix("T")


def _from_serial(value: str) -> date:
    """Days since 1900, as a spreadsheet leaves a date that lost its format."""
    moment = _SERIAL_ZERO + timedelta(seconds=round(float(value.replace(",", ".")) * 86_400))
    return moment.date() if value.isdigit() else moment


def _from_words(value: str) -> date:
    if len(value) > 80 or not _NAMES_ITS_PARTS.match(value):
        raise ValueError("not a date")
    # dateutil reads GMT+2 as POSIX does, two hours west.
    value = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)", "", value)
    # SAS and Oracle: 04MAR2024:09:30:00 and 04-MAR-24 09.30.00.
    value = re.sub(r"(?<=[A-Za-z]{3}\d{4}):", " ", value)
    value = re.sub(r"(?<= )(\d\d?)\.(\d\d)\.(\d\d)", r"\1:\2:\3", value)
    # A part that the value lacks comes from the default, and so differs between the two.
    one, other = (
        parser.parse(value, default=default, tzinfos=_zone)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
    )
    if one.date() != other.date():
        raise ValueError("not a whole date")
    return one if one == other else one.date()


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONE_HOURS:
        raise ValueError("unknown time zone")
    return timezone(timedelta(hours=_ZONE_HOURS[name])) if name else None
