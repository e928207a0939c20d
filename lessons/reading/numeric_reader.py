"""Reads the `number` block of a question."""

import re

from markdown_it.tree import SyntaxTreeNode as Node

from lrbm.engine.errors import LabError

from ..homework.expressions import Expression
from ..homework.typed_numbers import read_number
from ..mistakes import Mistake, on_line
from ..prose import Prose, line_of
from ..questions import Choice, NumericQuestion, Question, Slip, Tolerance
from ..setups import Setup
from .yaml_blocks import YamlEntry


def is_number_block(node: Node) -> bool:
    return node.type == "fence" and node.info.strip().lower() == "number"


def number_entries(block: Node) -> dict[str, YamlEntry]:
    # YAML keeps % for itself at the start of a value.
    text = re.sub(r"(?im)^(\s*unit:\s*)%", r"\1percent", block.content)
    return YamlEntry.read(text, line_of(block) + 1, "the number block").mapping(("answer", "tolerance", "unit"))


def read_numeric(
    asked: Question, block: Node, setup: Setup | None, feedback: Prose, slips: list[tuple[int, Choice]]
) -> NumericQuestion:
    """`slips` are the tempting wrong numbers that are listed below the block, each after its line."""
    entries = number_entries(block)
    if "answer" not in entries or "tolerance" not in entries:
        raise Mistake(line_of(block), "A number block needs `answer:` and `tolerance:`, such as 0.01, 2% or 0.")
    settings = _settings(setup) if setup else {}
    names = [*(setup.all_numbers if setup else ()), *settings]

    def expression(line: int, text: str) -> Expression:
        with on_line(line):
            found = Expression.read(text, names)
            if set(found.names) <= settings.keys():
                found.value(settings)
            return found

    if ticked := [line for line, slip in slips if slip.right]:
        raise Mistake(ticked[0], "The block has the right answer. List only tempting wrong ones, each `- [ ] 8`.")
    line, unit = entries["answer"].line, entries["unit"].text() if "unit" in entries else ""
    return NumericQuestion(
        asked.source,
        asked.text,
        (),
        line,
        expression(line, entries["answer"].text()),
        _tolerance(entries["tolerance"]),
        "%" if unit.lower() in ("percent", "per cent") else unit,
        settings,
        feedback,
        tuple(Slip(expression(line, slip.source.strip("`")), slip.feedback) for line, slip in slips),
    )


def _settings(setup: Setup) -> dict[str, float]:
    """The settings that are numbers. One on which the variants differ needs the variant's name, as numbers do."""
    values, found = [setup.values(variant, {}) for variant in setup.variants], {}
    for variant, own in zip(setup.variants, values, strict=True):
        for name, value in own.items():
            if type(value) in (int, float) and name not in setup.experiment.numbers:
                found[variant.qualified(name)] = float(value)
                if all(other[name] == value for other in values):
                    found[name] = float(value)
    return found


def _tolerance(entry: YamlEntry) -> Tolerance:
    """Such as `0.01`, `2%`, or `0.01 or 2%`."""
    amounts: dict[str, float] = {}
    with on_line(entry.line):
        for text in entry.text().split(" or "):
            amount = read_number(text.strip().removeprefix("±").removeprefix("+-").removeprefix("+/-"))
            if amount < 0:
                raise LabError("A tolerance cannot be negative.")
            kind = "relative" if "%" in text else "absolute"
            amounts[kind] = max(amount, amounts.get(kind, 0))
    return Tolerance(**amounts)
