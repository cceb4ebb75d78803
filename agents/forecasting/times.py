"""Row labels as points in time. pandas and dateutil read the dates.

A label such as 01/02/2024 reads two ways, so a column has a list of readings.
"""

import re
import warnings
from collections.abc import Callable
from datetime import datetime

import numpy as np
import pandas as pd
from dateutil import parser
from pandas.tseries.api import guess_datetime_format

from .schedule import Ints

_NAMES = sum([*parser.parserinfo.MONTHS, *parser.parserinfo.WEEKDAYS], ())
# Of a month or a weekday.
NAME = re.compile(rf"(?<![a-z])({'|'.join(_NAMES)})(?![a-z])", re.I)
YEAR = r"^[^$€£¥%]*(?<![\d.,])(19|20)\d\d(?![\d%]|[.,]\d)[^$€£¥%]*$"
PERIOD = r"(?<![a-z])(q|qtr|quarter|w|wk|kw|week|month|day|year|fy|round|period|step)[ ._-]?\d"
# Numbers that fall as time passes.
COUNTDOWN = r"^[tdwmqy] ?[-−] ?(?!0\d)\d+$|\d.*\b(ago|back|before|earlier|prior)\b|^lag[ _]?\d+$"
TIME_LIKE = re.compile(
    rf"{YEAR}|{PERIOD}|{NAME.pattern}|\d:\d\d|^\dq\d|^\d{{4}}\.\d\d?\.\d\d?\b"
    rf"|^\d\d?(/\d\d?| ?[ap]m)$|^(0\d|1[0-2])-\d\d$|^t[ _]?\d+$|{COUNTDOWN}"
    r"|^\d\d?([-/. ])(\d\d?|[^\W\d]{3,})[-/. ]\d\d(\d\d)?\b|^[^\W\d]{3,}\.?-\d\d$",
    re.I,
)
WITH_YEAR = re.compile(r"\d{4}|\d([-/. ])\w+\1\d\d|[a-z]{3}-\d\d", re.I)
DAY_OR_MONTH = re.compile(r"(\d\d?)([-/. ])\d\d?\2\d")
# What dateutil supplies where a label has no year: a Monday, in a leap year.
NO_YEAR = datetime(1912, 1, 1)


def readings(labels: pd.Index) -> list[pd.Index]:
    """Each way to read the labels, as dates in UTC or as numbers that grow with time.

    If no way fits all the labels, the readings hold missing values.
    """
    if isinstance(labels, pd.PeriodIndex):
        return [labels.to_timestamp()]
    if labels.dtype.kind in "Mmiuf":
        return [labels]
    codes, distinct = labels.factorize(use_na_sentinel=False)
    # A span such as 10:00 - 11:00 counts from its start.
    text = pd.Index([str(label).partition(" - ")[0].strip() for label in distinct], dtype=object)
    first = text[0]
    if re.search(COUNTDOWN, first, re.I):
        return []
    is_period = re.search(r"[^\W\d]", first) and not NAME.search(first)
    readers = (_numbers, _periods, _dates) if is_period else (_numbers, _dates, _periods)
    partial: list[pd.Index] = []
    for reader in readers:
        found = reader(text)
        if complete := [reading for reading in found if not reading.hasnans]:
            return [reading[codes] for reading in complete]
        partial += found
    return [reading[codes] for reading in partial]


def looks_like_date(label: object) -> bool:
    """Whether it tells the time by itself, as Q1, Monday and 09:30 do not."""
    return bool(WITH_YEAR.search(str(label))) and not re.match(PERIOD, str(label), re.I)


def are_numbered_dates(values: pd.Series | pd.Index) -> bool:
    """Whether they are years that follow one another, or all read as 202401 or 20240131."""
    # The first value spares most columns of numbers the rest.
    first = re.fullmatch(r"(?:19|20)\d\d((?:\d\d){0,2})", str(values.array[0]))
    if not first or len(distinct := pd.Index(values.unique()).astype(str)) < 5:
        return False
    dates = _by_format(distinct, "%Y%m%d"[: 2 + len(first[1])])
    if dates.hasnans or (distinct.str.len() != len(first[0])).any():
        return False
    # Forecasts may be such numbers by chance, but then they leave gaps or, near 2000, repeat.
    widest_gap = np.diff(dates.sort_values()).max() / np.timedelta64(1, "D")
    return bool(widest_gap <= 92 if first[1] else widest_gap <= 366 and len(values) == len(dates))


def are_dates(reading: pd.Index) -> bool:
    """Whether a reading names days of known years."""
    return isinstance(reading, pd.DatetimeIndex) and reading[0].year != NO_YEAR.year


def ticks(reading: pd.Index) -> Ints:
    """Whole numbers in the same order."""
    if reading.dtype.kind in "Mm":
        return reading.asi8
    values = reading.to_numpy()
    return values.astype(np.int64) if values.dtype.kind in "iu" else ranks(values)


def ranks(values: np.ndarray) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _numbers(text: pd.Index) -> list[pd.Index]:
    if not re.fullmatch(r"[-+]?\d+([.,]\d+)?", text[0]):
        return []
    return [pd.to_numeric(text.str.replace(",", "."), errors="coerce")]


def _periods(text: pd.Index) -> list[pd.Index]:
    """Labels that differ only in one number, or in a year and its part: Week 6, Q4 2024, 24:00."""
    form = re.sub(r"\d+", "0", text[0])
    if form.count("0") not in (1, 2):
        return []
    parts = text.str.extract(f"^{re.escape(form).replace('0', '([0-9]+)')}$", re.I, expand=True)
    parts = parts.to_frame(index=False) if isinstance(parts, pd.Index) else parts
    numbers = parts.astype(float).to_numpy()
    if numbers.shape[1] == 1:
        return [pd.Index(numbers[:, 0])]
    first, second = (parts[k].str.len() for k in parts)
    if "q" in form.lower():  # Q4 99 comes before Q1 00. As in strptime, 69 is 1969 and 68 is 2068.
        numbers = np.where(numbers < 69, numbers + 100, numbers)
    if "0:0" in form or first.min() > second.max():
        return [pd.Index(numbers @ [1e4, 1])]
    return [pd.Index(numbers @ [1, 1e4])] if second.min() > first.max() else []


def _dates(text: pd.Index) -> list[pd.Index]:
    if re.fullmatch(r"[a-z]{3}[-/ ']*\d\d", text[0], re.I):  # Jan-24: a month, or a day of January
        months = _by_format(text.str.replace(r"[-/ ']", "", regex=True), "%b%y")
        if not months.hasnans:
            return [months]
    ambiguous = DAY_OR_MONTH.match(text[0])
    orders = [False] if not ambiguous else [True] if ambiguous[2] == "." else [False, True]
    with warnings.catch_warnings(action="ignore"):  # They are about the order and time zones.
        found = {first: _by_format(text, _guess_format(text, first)) for first in orders}
        if all(dates.hasnans for dates in found.values()):
            return [_completed(dates, text, _parser(first)) for first, dates in found.items()]
    return list(found.values())


def _guess_format(text: pd.Index, day_first: bool) -> str:
    for label in text[:24] if not re.match(r"\d{4}-\d\d", text[0]) else ():
        form = guess_datetime_format(label, dayfirst=day_first)
        if form and (not DAY_OR_MONTH.match(label) or form.startswith("%d") == day_first):
            return form
    return "ISO8601"


def _by_format(text: pd.Index, form: str) -> pd.Index:
    return pd.to_datetime(text, format=form, errors="coerce", utc=True).tz_localize(None)


def _parser(day_first: bool) -> Callable[[str], datetime]:
    def parse(label: str) -> datetime:
        date = parser.parse(label, default=NO_YEAR, dayfirst=day_first)
        start = DAY_OR_MONTH.match(label)
        if label.isdigit() or (start and int(start[1]) != (date.day if day_first else date.month)):
            raise ValueError("dateutil read this label unlike the others")
        return date.replace(tzinfo=None) - (date.utcoffset() or pd.Timedelta(0))

    return parse


def _completed(dates: pd.Index, text: pd.Index, parse: Callable[[str], datetime]) -> pd.Index:
    """Fill the gaps one label at a time, as far as the first that cannot be read."""
    filled = dates.to_numpy().astype("datetime64[us]")
    for gap in np.flatnonzero(dates.isna()):
        try:
            filled[gap] = parse(text[gap])
        except (ValueError, OverflowError):
            break
    return pd.Index(filled)
