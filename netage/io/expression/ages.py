"""Reading ages as people write them. One that is in doubt is never guessed."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from netage.errors import InputError, examples
from netage.io.cells import GAP_CODES, as_number, column_key

_YEARS_IN = {"years": 1, "months": 1 / 12, "weeks": 7 / 365.25, "days": 1 / 365.25, "hours": 1 / 8766}
_UNITS = {
    **dict.fromkeys(("y", "yr", "yrs", "year", "years", "yo"), "years"),
    **dict.fromkeys(("m", "mo", "mos", "mon", "mth", "mths", "month", "months"), "months"),
    **dict.fromkeys(("w", "wk", "wks", "week", "weeks"), "weeks"),
    **dict.fromkeys(("d", "day", "days"), "days"),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), "hours"),
}
_HEADING = re.compile(
    rf"(?:characteristics|donor|subject|patient)?age(?:at(?:death|sampling|collection|visit))?(?:in)?({'|'.join(_UNITS)})?(?:ch1)?"
)
_NUMBER = r"\d+(?:[.,]\d+)?|[.,]\d+"
_AMOUNT = re.compile(rf"({_NUMBER})[ -]*([a-z]+)\.?[ ,]*")
_RANGE = re.compile(rf"({_NUMBER}) *(?:-|–|to) *({_NUMBER}) *([a-z]*)")
_INTERVAL = re.compile(r"[(\[] *([\d.]*\d) *, *([\d.]*\d) *[)\]]()")  # as R and pandas cut ages
_LABELLED = re.compile(rf"([^\d<>≤≥+~]*?)((?:(?<![^ ])-)?(?:{_NUMBER}))([^\d<>≤≥+~]*)")  # day-1 is day 1
_CENSORED = re.compile(r"[<>≤≥]|\d *\+|\b(over|under|above|below|older|younger|least|most|plus|more|less)\b")
_OLDEST = 130
_MOSTLY, _FAR_OLDER = 0.95, 2
_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)")


class Age(NamedTuple):
    """A number and its unit: one of time, or whatever else stands around it, or nothing."""

    number: float
    unit: str = ""
    is_range: bool = False


class Ages(NamedTuple):
    """Each sample's age, NaN where it cannot be read; and what was done to get them."""

    values: list[float]
    notes: list[str]


def is_age_heading(heading: str) -> bool:
    """Whether a column is called ``age``, ``Age (yrs)`` or the like."""
    return bool(_HEADING.fullmatch(column_key(heading)))


def is_unit_of_time(words: set[str]) -> bool:
    """Whether there are words, and each is one such as ``months``."""
    return bool(words) and all(word.lower() in _UNITS for word in words)


def is_censored(text: str) -> bool:
    """Whether the text is only a bound on the age, as ``90+`` is."""
    return bool(_CENSORED.search(text.lower()))


def parse_age(text: str, heading: str = "") -> Age | None:
    """A bare number takes the unit in the heading, or in a label before it.

    >>> parse_age("age (yrs): 45"), parse_age("60-69"), parse_age("1 year 6 months").number
    (Age(number=45.0, unit='years', is_range=False), Age(number=64.5, unit='', is_range=True), 1.5)
    """
    label, _, value = " ".join(text.lower().split()).replace("=", ":").rpartition(":")
    if is_censored(text) or any(map(str.isdecimal, label.replace("ch1", ""))):
        return None
    named = _HEADING.fullmatch(column_key(label)) or _HEADING.fullmatch(column_key(heading))
    stated = _UNITS.get(named[1], "") if named else ""
    value = re.sub(r"[ -]*(old|of age)$", "", value.strip())
    if (number := as_number(value)) is not None:
        return Age(number, stated) if math.isfinite(number) else None
    if (span := _RANGE.fullmatch(value) or _INTERVAL.fullmatch(value)) and span[3] in ("", *_UNITS):
        low, high = _float(span[1]), _float(span[2])
        return Age((low + high) / 2, _UNITS.get(span[3], stated), True) if low < high else None
    amounts = _AMOUNT.findall(value)
    if amounts and not _AMOUNT.sub("", value) and all(unit in _UNITS for _, unit in amounts):
        if len(amounts) == 1:
            return Age(_float(amounts[0][0]), _UNITS[amounts[0][1]])
        return Age(sum(_float(amount) * _YEARS_IN[_UNITS[unit]] for amount, unit in amounts), "years")
    if "?" not in value and (other := _LABELLED.fullmatch(value)):
        words = other[1].strip(" _-"), other[3].strip()
        return Age(
            _float(other[2]), _UNITS.get(words[0], "") if words[0] in _UNITS and not words[1] else "#".join(words)
        )
    return None


def _float(digits: str) -> float:
    return float(digits.replace(",", "."))


def _without_slips(ages: list[Age | None], texts: Sequence[str], headings: Sequence[str]) -> list[Age | None]:
    """Among people's ages, a code such as 999 is none, and nor is a rare number far above the rest."""
    numbers = [age.number for age in ages if age and age.number not in GAP_CODES]
    usual = [number for number in numbers if number <= _OLDEST]
    far = max(_OLDEST, _FAR_OLDER * max(usual, default=0))
    if len(usual) < _MOSTLY * len(numbers) or any(_OLDEST < number <= far or number < -1 for number in numbers):
        return ages
    slips = (
        age
        and age.unit in ("", "years")
        and is_age_heading(heading)
        and not -1 <= age.number <= _OLDEST
        and (text[-1].isdecimal() or age.number in GAP_CODES)
        for age, text, heading in zip(ages, texts, headings, strict=True)
    )
    return [None if slip else age for age, slip in zip(ages, slips, strict=True)]


def read_ages(texts: Sequence[str], headings: Sequence[str], places: Sequence[str]) -> Ages:
    """The ages in one unit: their own if they share one, and else years."""
    with_comma = [
        (place, text)
        for place, text in zip(places, texts, strict=True)
        if re.search(r"\d,\d", text) and text[0] not in "(["
    ]
    if with_comma and all(_THOUSANDS.search(text) for _, text in with_comma):
        raise InputError(
            f"{with_comma[0][0]}: the comma in the age {with_comma[0][1]!r} could mark decimals or thousands. "
            "Write ages with a decimal point and no other mark."
        )
    ages = list(map(parse_age, texts, headings))
    ages = _without_slips(ages, texts, headings)
    if units := Counter(age.unit for age in ages if age and age.unit):  # 0 is 0 in any unit
        ages = [Age(0, units.most_common(1)[0][0]) if age == Age(0) else age for age in ages]
    units = Counter(age.unit for age in ages if age)
    # Words that are no unit of time, as in 'stage 2', can be left off only if every age has the same.
    if len(units) > 1:
        ages = [age if age and age.unit in ("", *_YEARS_IN) else None for age in ages]
        units = Counter(age.unit for age in ages if age)
    notes, factors = [], dict.fromkeys(units, 1.0)
    if len(units) > 1:
        if "" in units and "years" not in units:
            bare, other = (
                [text for text, age in zip(texts, ages, strict=True) if age and bool(age.unit) == has]
                for has in (False, True)
            )
            raise InputError(
                f"{places[texts.index(bare[0])]}: the age {bare[0]!r} has no unit, beside {examples(other, 1)}. "
                "Give every age a unit, or name it in the heading, as in 'age (years)'."
            )
        factors = {unit: _YEARS_IN[unit or "years"] for unit in units}
        if set(units) != {"", "years"}:
            notes.append(
                "Ages are in several units, and were all put in years."
                + " Bare numbers were taken for years." * ("" in units)
            )
    elif set(units) & set(_YEARS_IN) - {"years"}:
        notes.append(f"Ages are in {next(iter(units))}.")
    if ranges := [(text, age) for text, age in zip(texts, ages, strict=True) if age and age.is_range]:
        notes.append(
            f"{len(ranges):,} ages are ranges, taken at their middle: {ranges[0][1].number:g} for {ranges[0][0]!r}."
        )
    return Ages([round(age.number * factors[age.unit], 6) if age else math.nan for age in ages], notes)
