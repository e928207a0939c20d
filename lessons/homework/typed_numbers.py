"""A number as a student types it."""

import math
import re
import unicodedata

from lrbm.engine.errors import LabError

LONGEST_NUMBER = 60

_SIGNS = str.maketrans(dict.fromkeys("−–—‒‐", "-") | dict.fromkeys("×·⋅x", "*") | {"’": "'", "⁄": "/", "٫": "."})
_RAISED = re.compile(r"[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_MIXED_FRACTION = re.compile(r"\d\s*[¼-¾⅐-⅞]")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<digits>[.,]?\d[\d.,' ]*?) ?"
    r"(?:e ?(?P<power>[-+]? ?\d{1,3})|\* ?10 ?(?:\^|\*\*) ?[({]?(?P<long_power>[-+]? ?\d{1,3})[)}]?)?"
)
_PER_CENT = re.compile(r" ?(%|per ?cent)$")
_ADVICE = "Type one number, such as 0.25, −3, 1/4, 25% or 2.5e-3."


def read_number(text: str, unit: str = "") -> float:
    """The value of `text`, which may end in the `unit`. 25% is 0.25, unless the unit is % itself."""
    if len(text) > LONGEST_NUMBER or _MIXED_FRACTION.search(text):
        raise LabError(f"Cannot read “{text[:20]}” as a number. {_ADVICE}")
    plain = _plain(text).lstrip("=≈~ ")
    plain, is_per_cent = _PER_CENT.subn("", plain)
    if unit:
        plain = plain.removesuffix(_plain(unit))
    above, *below = (_single(part.strip(), text.strip()) for part in plain.split("/", 1))
    if below == [0] or not math.isfinite(value := above / (below[0] if below else 1)):
        raise LabError(f"“{text.strip()}” is not a finite number.")
    return value / 100 if is_per_cent and unit != "%" else value


def _plain(text: str) -> str:
    # Before normalising, which would turn 10³ into 103.
    text = _RAISED.sub(lambda raised: "^" + raised[0], text)
    return " ".join(unicodedata.normalize("NFKC", text).lower().translate(_SIGNS).split())


def _single(part: str, typed: str) -> float:
    found = _NUMBER.fullmatch(re.sub(r"^([-+]?)10 ?(?=\^|\*\*)", r"\g<1>1*10", part))
    if not found or not (digits := _with_point(found["digits"])):
        raise LabError(f"Cannot read “{typed}” as a number. {_ADVICE}" if typed else _ADVICE)
    power = (found["power"] or found["long_power"] or "").replace(" ", "")
    if not power and re.fullmatch(r"[1-9]\d{0,2},\d{3}", found["digits"]):
        whole, decimal = found["digits"].replace(",", ""), found["digits"].replace(",", ".")
        raise LabError(f"“{typed}” could mean {decimal} or {whole}. Type the one that you mean.")
    return float(f"{found['sign']}{digits}e{power or 0}")


def _with_point(digits: str) -> str | None:
    """With a decimal point, and no marks between thousands. A lone point or comma is the decimal one."""
    if found := re.fullmatch(r"(\d*)(?:[.,](\d*|(?:\d{3} )+\d{1,3}))?", digits):
        return f"{found[1] or 0}.{(found[2] or '0').replace(' ', '')}"
    if found := re.fullmatch(r"([1-9]\d{0,2}([.,' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?", digits):
        return f"{found[1].replace(found[2], '')}.{found[3] or 0}"
    return None
