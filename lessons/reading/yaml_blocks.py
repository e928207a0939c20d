"""The YAML in a lesson. Every value is taken as text, with its line, so `no`, `0011` and `1e-3` stay as typed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import yaml
from markdown_it.tree import SyntaxTreeNode as Node

from ..mistakes import Mistake, meant, note

_DEEPEST = 2
_KEY_OF_A_FIGURE = re.compile(r"(?im)^\W*(name|settings|controls|hint)\W*:")


def kind_of_block(node: Node) -> str | None:
    """`experiment` or `figure`, if the node is a fence that opens such a block."""
    found = re.search(r"experiment|\bfigure", node.info.lower()) if node.type == "fence" else None
    # In lessons of version 1 a fence could be called `figure`, and hold a drawing in text.
    is_drawing = found and found[0] == "figure" and not _KEY_OF_A_FIGURE.search(node.content)
    return found[0] if found and not is_drawing else None


@dataclass(frozen=True)
class YamlEntry:
    """A value in a YAML block, which knows its line and raises a `Mistake` if it is not of the kind asked for."""

    node: yaml.Node
    first_line: int  # of the block, in the file
    name: str  # for messages
    own_data: "Callable[[YamlEntry], Any] | None" = None  # gives the images that an entry `data` names, if it does

    @classmethod
    def read(cls, text: str, first_line: int, name: str) -> "YamlEntry":
        text = text.expandtabs(4)
        try:
            node = yaml.compose(text, yaml.BaseLoader) or yaml.MappingNode("", [])
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "flow" in str(error.context) else error.problem_mark
            problem = f"{name.capitalize()} is not valid YAML: {error.problem}."
            if "mapping values" in problem:
                problem += " Put text that has a colon in quotes, and line up the keys below each other."
            raise Mistake(first_line + (mark.line if mark else 0), problem) from error
        except (yaml.YAMLError, RecursionError) as error:
            raise Mistake(first_line, f"{name.capitalize()} is not valid YAML.") from error
        return cls(node, first_line, name)

    @property
    def line(self) -> int:
        return self.first_line + (self.node.start_mark.line if self.node.start_mark else 0)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise Mistake(self.line, f"{self.name} takes one value. Put text that has a colon or brackets in quotes.")
        return self.node.value.strip()

    def items(self) -> list["YamlEntry"]:
        """A list's entries. A single value is a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [replace(self, node=node) for node in self.node.value]
        return [self] if self.node.value else []

    def words(self) -> list[str]:
        return [word for item in self.items() for word in item.text().lower().replace(",", " ").split()]

    def mapping(self, allowed: Iterable[str] | None = None, kind: str = "key") -> dict[str, "YamlEntry"]:
        if not self.is_mapping and self.node.value:
            raise Mistake(self.line, f"{self.name} takes lines such as `name: value`, with a space after the colon.")
        entries: dict[str, YamlEntry] = {}
        guessed: dict[str, YamlEntry] = {}
        for key, node in self.node.value:
            heading = YamlEntry(key, self.first_line, "A name")
            name = heading.text().lower().replace("-", "_").replace(" ", "_")
            found = name if allowed is None else meant(heading.line, kind, name, allowed)
            if found == name and name in entries:
                note(Mistake(heading.line, f"{name} is given twice."))
            elif found == name:
                entries[name] = replace(self, node=node, name=name)
            elif found and kind == "key":  # settings are too many, and too alike, to guess at
                guessed[found] = replace(self, node=node, name=found)
        return guessed | entries

    def value(self, depth: int = 0) -> Any:
        """Text, or lists of it, or a lesson's own images."""
        if self.name == "data" and self.own_data and (images := self.own_data(self)):
            return images
        if isinstance(self.node, yaml.SequenceNode) and depth < _DEEPEST:
            return [item.value(depth + 1) for item in self.items()]
        return self.text().replace("−", "-")
