"""A student's own numbers. They follow from a name or ID alone, and are the same on every machine."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ..mistakes import Mistake, known, on_line
from ..reading.yaml_blocks import YamlEntry

Draws = Mapping[str, Sequence[str]]  # the values that each name can take, as text

OWN_NUMBER = re.compile(r"<<[ \t]*([A-Za-z_][\w.-]*)[ \t]*>>")
_MOST_VALUES = 10_000
_SEEDS = 1_000_000
_PARTS = 10**9  # of 1, in a range
_DECIMAL = r"[-+]?(?:\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})"
_RANGE = re.compile(rf"(?:from )?({_DECIMAL}) to ({_DECIMAL})(?:,? (?:by|in steps of) ({_DECIMAL}))?")


def identity(text: str) -> str:
    """A name or ID without what differs when it is typed twice: case, spaces and the Unicode form."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    # Phones curl an apostrophe, and pasted text brings marks that do not show.
    folded = folded.translate(str.maketrans("’‘`‐‑–", "'''---"))
    return "".join(letter for letter in folded if not letter.isspace() and unicodedata.category(letter) != "Cf")


def drawn(draws: Draws, student: str) -> dict[str, str]:
    """Each value depends on its own name and list only, so that the rest of the file may change."""
    # The columns of a table, `rare.image` and `rare.biases`, take the same row.
    return {name: values[_number(student, name.partition(".")[0]) % len(values)] for name, values in draws.items()}


def own_seed(student: str) -> int:
    return _number(student, "") % _SEEDS


def _number(student: str, name: str) -> int:
    """Hand-ins are marked by this rule, so it must never change."""
    return int.from_bytes(hashlib.sha256(f"{name}\n{identity(student)}".encode(errors="replace")).digest()[:8])


def name_in(found: re.Match[str]) -> str:
    """The name in a match of `OWN_NUMBER`, as the header's keys are spelled."""
    return found[1].lower().replace("-", "_")


def filled_in(text: str, values: Mapping[str, str]) -> str:
    """With each <<name>> replaced by its value. The lines keep their numbers."""

    def value(found: re.Match[str]) -> str:
        if (name := name_in(found)) not in values:
            with on_line(text.count("\n", 0, found.start()) + 1):
                known("entry of `draw:` named", name, values)
        return values[name]

    return OWN_NUMBER.sub(value, text)


def read_draws(block: YamlEntry) -> dict[str, tuple[str, ...]]:
    """The header's `draw`: for each name a list, a range such as `0.5 to 1.5 by 0.1`, or a table."""
    draws = {}
    for name, entry, cells in _columns(block):
        items = [" ".join(cell.text().split()) for cell in cells]
        _refuse_decimal_commas(cells)
        values = _range(items[0], entry.line) if len(items) == 1 else items
        if len(values) < 2 or not all(values):
            advice = "a list such as `[1, 2, 4]`, or a range such as `0.5 to 1.5 by 0.1`"
            raise Mistake(entry.line, f"{name} needs two or more values to draw from: {advice}.")
        draws[name] = tuple(re.sub(r"^-(?=[\d.]+$)", "−", value) for value in values)
    return draws


def _refuse_decimal_commas(cells: list[YamlEntry]) -> None:
    """YAML reads `[0,5, 1,5]` as four whole numbers."""
    marks = [(one.node.end_mark, other.node.start_mark) for one, other in pairwise(cells)]
    is_tight = {start.index - end.index == 1 for end, start in marks if start and end}
    if len(is_tight) > 1 and all(cell.text().lstrip("-−").isdigit() for cell in cells):
        raise Mistake(cells[0].line, "Write decimals with a point, and a space after each comma: `[0.5, 1.5]`.")


def _columns(block: YamlEntry) -> Iterator[tuple[str, YamlEntry, list[YamlEntry]]]:
    for name, entry in block.mapping().items():
        if not any(item.is_mapping for item in entry.items()):
            yield name, entry, entry.items()
            continue
        rows = [item.mapping() for item in entry.items()]
        if odd := [item for item, row in zip(entry.items(), rows, strict=True) if row.keys() != rows[0].keys()]:
            raise Mistake(odd[0].line, f"Each row of {name} needs the keys of the first: {', '.join(rows[0])}.")
        yield from ((f"{name}.{key}", entry, [row[key] for row in rows]) for key in rows[0])


def _range(text: str, line: int) -> list[str]:
    if not (found := _RANGE.fullmatch(text.lower().replace("−", "-"))):
        return []
    low, high, step = (_in_parts(each or "1") for each in found.groups())
    if not found[3] and (low % _PARTS or high % _PARTS):
        raise Mistake(line, f"Give the step too, as in `{text} by 0.1`.")
    if step <= 0 or (high - low) / step >= _MOST_VALUES:
        raise Mistake(line, f"A range takes a step above 0, and has at most {_MOST_VALUES:,} values.")
    return [_as_decimal(parts) for parts in range(low, high + 1, step)]


def _in_parts(decimal: str) -> int:
    """Whole numbers keep 0.1 + 0.2 at 0.3, and a browser's Python has no `decimal`."""
    whole, _, fraction = decimal.partition(".")
    return int(whole + fraction.ljust(9, "0"))


def _as_decimal(parts: int) -> str:
    whole, fraction = divmod(abs(parts), _PARTS)
    return f"{'-' * (parts < 0)}{whole}.{fraction:09}".rstrip("0").removesuffix(".")
