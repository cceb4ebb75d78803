"""The columns that are not experts: times, ids, words, and the ends of intervals.

A file's columns hold text and a frame's hold anything. The same rules serve both.
"""

import re
from collections.abc import Hashable, Iterable
from itertools import islice

import numpy as np
import pandas as pd

from .times import TIME_LIKE, are_numbered_dates

# statsforecast's names, which need no argument.
SERIES, CUTOFF = "unique_id", "cutoff"
ORIGIN = re.compile(r"(cutoff|(forecast[ _])?origin|issued?)([ _](at|on|date|time))?", re.I)
MISSING = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none"}
# From coarse to fine.
UNITS = ("year", "quarter", "month", "week", "day", "hour", "time", "minute")
COUNTS = ("round", "step", "period", "t")
SYNONYMS = {
    "year": "yr jahr année annee año ano",
    "quarter": "qtr quartal trimestre",
    "month": "yyyymm yearmon yearmonth year_month monat mois mes mês",
    "week": "wk kw woche semaine semana",
    "day": "tag jour día dia",
    "hour": "hr stunde heure hora",
    "time": "zeit uhrzeit",
    "period": "periode période periodo",
    "date": "yyyymmdd datum fecha dt ts",
}
PLAIN = {other: name for name, others in SYNONYMS.items() for other in others.split()}
DECORATED = re.compile(
    r"(?:(?:fiscal|calendar|iso|target)[ _]?)?(.+?)"
    r"(?:[ _]?(?:no\.?|num|number|id|idx|index|end|ending|start|starting|utc)| ?\(.*\))?"
)
DATE_NAME = re.compile(r"(.*[ _])?(date|datetime|timestamp)|ds")
ROW_NAME = re.compile(
    r"(?i:|#|index|level_0|no\.?|row|rownames|obs|unnamed: [\d.]+|\.\.\.1)|X(\.\d)?"
)
HORIZON = re.compile(r"horizon|lead[ _]?time", re.I)
ID_NAME = re.compile(
    rf"(?i:(.*[ _.])?(id|code|sku|zip|key|nr|nbr)|{HORIZON.pattern}|fold|split"
    r"|(store|shop|item|product|station|site|region|series|location|zone)([ _.]?(no|num|number))?"
    r"|(customer|client|account|branch|dept|sensor|meter)[ _.]?(no|num|number))"
    r"|.*[a-z](Id|ID)"
)
# A number with a currency or a unit, or a formula's #REF!, is a number gone wrong, not a word.
AMOUNT = re.compile(
    r"[-(]?([A-Z]{0,3}[^\w\s-]{1,2}|[A-Z]{3}\s|kr\.?)?\s?[-(]?\d[\d.,\s'’]*\D{0,5}|#[A-Z/0]+[!?]"
)
NUMBER = re.compile(r"[-+−]?(?=[.,]?\d)\d*([.,]\d{3})*([.,]\d*)?([eE][-+]?\d+)?")
INTERVAL = re.compile(
    r"(.*[-_ .])?(lo|hi|lower|upper)[-_ .]?(\d[\d.]+%?|bound|limit|ci)|ci[-_ .]?(lower|upper)", re.I
)
INTERVAL_OF = re.compile(r"(.+)[-_ .](lo|hi|low|high|lower|upper)", re.I)
# Two names that differ only in these words are the ends of an interval.
PAIRED_ENDS = {"lower": "upper", "lwr": "upr", "lo": "hi", "lb": "ub", "lcl": "ucl"}
SAMPLE = 10


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip().casefold() in MISSING


def plain_name(name: Hashable) -> str:
    """The name in lower case, or the word for its kind of time: "week" for Fiscal_Week_No."""
    text = str(name).casefold()
    core = found[1] if (found := DECORATED.fullmatch(text)) else text
    core = PLAIN.get(core, core)
    return core if core in (*UNITS, *COUNTS[:-1]) or DATE_NAME.fullmatch(core) else text


def has_time_name(name: Hashable) -> bool:
    return (plain := plain_name(name)) in (*UNITS, *COUNTS) or bool(DATE_NAME.fullmatch(plain))


def has_label_name(name: Hashable) -> bool:
    """Whether a column of numbers with this name may be a label."""
    return isinstance(name, str) and (
        name.casefold() in (SERIES, CUTOFF)
        or has_time_name(name)
        or bool(ROW_NAME.fullmatch(name) or ID_NAME.fullmatch(name))
    )


def is_time(column: pd.Series | pd.Index) -> bool:
    """Whether a label tells the time, by its type, its name or its look."""
    if has_time_name(column.name):
        return True
    is_id = ID_NAME.fullmatch(str(column.name))
    return not is_id and (looks_like_time(column) or are_numbered_dates(column))


def looks_like_time(column: pd.Series | pd.Index) -> bool:
    if column.dtype.kind in "Mm" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    sample = _sample(column) if column.dtype.kind == "O" else []
    timed = sum(bool(TIME_LIKE.search(cell)) and not NUMBER.fullmatch(cell) for cell in sample)
    return 2 * timed > len(sample)


def is_label(column: pd.Series, leading: bool) -> bool:
    """Whether it holds times, ids or row numbers. A `leading` column has no numbers to its left."""
    name = str(column.name)
    is_date = DATE_NAME.fullmatch(name.casefold())
    if name.casefold() in (SERIES, CUTOFF) or is_date or looks_like_time(column):
        return True
    if not has_label_name(column.name) or not _sample(column):
        return False
    values = pd.to_numeric(column, errors="coerce").astype(float)
    whole = bool((values.dropna() % 1 == 0).all())
    # "X" and "dt" are also fine names for experts, so their values must speak for them.
    doubtful = name.startswith("X") or (len(name) == 2 and name.casefold() in PLAIN)
    if values.isna().all():  # Words, or numbers with a comma or a currency.
        is_known = bool(ID_NAME.fullmatch(name)) or (leading and not doubtful)
        return is_known or (bool(name) and not all(map(AMOUNT.fullmatch, _sample(column))))
    rising = bool((values.diff().iloc[1:] > 0).all())
    distinct = np.unique(values)
    counting = whole and len(distinct) > 2 and bool((np.diff(distinct) == 1).all())
    if ID_NAME.fullmatch(name):
        return whole
    if doubtful:
        return whole and len(values) > 3 and (counting or (rising and values.min() == 1))
    if leading:
        return whole or values.is_monotonic_increasing or values.is_monotonic_decreasing
    # Among the experts, "week" may well be last week's value.
    return bool(name) and (rising or counting)


def is_words(column: pd.Series, leading: bool) -> bool:
    """Whether it holds names or notes. Before the experts, some of the names may be numbers."""
    sample = _sample(column) if column.dtype.kind == "O" else []
    amounts = sum(bool(AMOUNT.fullmatch(cell) or NUMBER.fullmatch(cell)) for cell in sample)
    if amounts == len(sample) or (amounts and not leading):
        return False
    cells = {str(cell).strip() for cell in column.dropna().unique()}
    cells = {cell for cell in cells if not is_missing(cell)}
    numbers = sum(bool(NUMBER.fullmatch(cell) or AMOUNT.fullmatch(cell)) for cell in cells)
    return not numbers or (leading and len(cells) - numbers >= max(numbers, 2))


def interval_ends(names: Iterable[Hashable]) -> set[Hashable]:
    """Names such as ETS-lo-95, a_low beside a, or lwr beside upr, unless there are no others."""
    known = set(names)
    ends: set[Hashable] = {
        name
        for name in known
        if isinstance(name, str)
        and (INTERVAL.fullmatch(name) or ((of := INTERVAL_OF.fullmatch(name)) and of[1] in known))
    }
    by_words = {tuple(re.findall(r"[^\W\d_]+|\d+", str(name).casefold())): name for name in known}
    for words, name in by_words.items():
        upper = tuple(PAIRED_ENDS.get(word, word) for word in words)
        if upper != words and upper in by_words:
            ends |= {name, by_words[upper]}
    return ends if ends != known else set()


def sort_columns(
    frame: pd.DataFrame, numbers: Iterable[Hashable], by: Iterable[Hashable]
) -> tuple[list[int], list[int], dict[int, str]]:
    """The positions of the experts, of the row labels, and of the rest, each with its reason.

    The columns named in `numbers` are in none of the three, and those in `by` are labels.
    """
    numbers, by = set(numbers), set(by)
    experts: list[int] = []
    labels: list[int] = []
    left_out: dict[int, str] = {}
    leading = True
    for k, (name, dtype) in enumerate(frame.dtypes.items()):
        if name in numbers:
            leading = False
        elif k == 0 and frame.shape[1] > 1 and are_numbered_dates(frame.iloc[:, 0]):
            labels.append(k)
        elif dtype.kind in "fiub" and name not in by and not has_label_name(name):
            leading = False
            experts.append(k)
        elif name in by or is_label(frame.iloc[:, k], leading):
            labels.append(k)
        elif not is_words(column := frame.iloc[:, k], leading):
            leading = False
            experts.append(k)
        elif (leading or not labels) and not _has_gaps(column):
            labels.append(k)
        else:
            left_out[k] = "no numbers"
    ends = interval_ends(frame.columns[experts])
    left_out |= {k: "the end of an interval" for k in experts if frame.columns[k] in ends}
    return [k for k in experts if k not in left_out], labels, left_out


def _has_gaps(column: pd.Series) -> bool:
    return column.hasnans or any(map(is_missing, column.unique()))


def _sample(column: pd.Series | pd.Index) -> list[str]:
    cells = (str(cell).strip() for cell in column.array)
    return list(islice((cell for cell in cells if not is_missing(cell)), SAMPLE))
