"""Reads one lesson file. docs/lessons.md describes the format."""

import re
from collections.abc import Sequence
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode as Node

from .figure_reader import read_figure
from .header import read_header
from .lesson import Lesson, Step
from .mistakes import Mistake, known, on_line
from .prose import line_of, prose, source
from .question_reader import is_choices, read_explanation, read_question
from .setup_reader import read_setup
from .yaml_blocks import YamlEntry

_BLOCKS = "experiment", "figure"
_SECTIONS = "predict", "question", "result", "try", "explain"


def slug(text: str) -> str:
    """A title as a name for links: lower case, with hyphens."""
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def name_of(path: Path) -> str:
    """The file's name without the number that gives its place: 01-energy.md is `energy`."""
    return slug(re.sub(r"^\d+[\W_]+(?=\w)", "", path.stem)) or "lesson"


def read_lesson(text: str, path: Path) -> Lesson:
    """The lesson that `text` holds. It raises a `Mistake` for the first thing that is wrong."""
    header, nodes = read_header(text)
    opening, sections = _split(nodes, "h2")
    titles = [node for node in nodes if node.tag == "h1"]
    if len(titles) != 1 or titles[0] not in opening:
        line = line_of(titles[-1]) if titles else 1
        raise Mistake(line, "A lesson has one title, `# Like this`, above its steps, `## Like this`.")
    if not sections:
        raise Mistake(line_of(titles[0]), "A lesson needs at least one step: a heading such as `## The first step`.")
    if stray := [node for node in opening if node.tag == "h3" or _kind_of_block(node)]:
        raise Mistake(line_of(stray[0]), "This belongs in a step: put a heading such as `## The first step` above it.")
    steps: dict[str, Step] = {}
    for heading, body in sections:
        step = _step(heading, body, header.settings)
        if step.name in steps or not step.name:
            raise Mistake(line_of(heading), "Each step needs a title of its own: links and hand-ins name it by that.")
        steps[step.name] = step
    summary = prose(node for node in opening if node is not titles[0])
    return Lesson(name_of(path), path, source(titles[0]), summary, header.minutes, tuple(steps.values()), text)


def _split(nodes: Sequence[Node], tag: str) -> tuple[list[Node], list[tuple[Node, list[Node]]]]:
    """What comes before the first heading of that level, and each such heading with what follows it."""
    opening: list[Node] = []
    sections: list[tuple[Node, list[Node]]] = []
    for node in nodes:
        if node.tag == tag:
            sections.append((node, []))
        else:
            (sections[-1][1] if sections else opening).append(node)
    return opening, sections


def _kind_of_block(node: Node) -> str | None:
    """Which of the `_BLOCKS` a fence opens, if any."""
    return next((kind for kind in _BLOCKS if node.type == "fence" and kind in node.info.lower()), None)


def _yaml_blocks(body: list[Node]) -> dict[str, YamlEntry]:
    """A step's experiment and figure, by those names."""
    found: dict[str, YamlEntry] = {}
    for node in (inner for block in body for inner in block.walk()):
        if kind := _kind_of_block(node):
            if kind in found:
                raise Mistake(line_of(node), f"A step has at most one {kind}: start a new step with `##`.")
            if node not in body:
                raise Mistake(line_of(node), f"The {kind} must not be indented, or it is part of the list above it.")
            found[kind] = YamlEntry.read(node.content, line_of(node) + 1, f"the {kind}")
        elif node.type in ("fence", "code_block") and re.match(r"\s*name:", node.content):
            advice = "open the block with ```experiment or ```figure, at the start of a line"
            raise Mistake(line_of(node), f"To run this, {advice}.")
    return found


def _step(heading: Node, body: list[Node], shared: dict[str, YamlEntry]) -> Step:
    found = _yaml_blocks(body)
    setup = read_setup(found["experiment"], shared) if "experiment" in found else None
    figure = read_figure(found["figure"], shared) if "figure" in found else None
    numbers = setup.all_numbers if setup else None
    text, sections = _split([node for node in body if not _kind_of_block(node)], "h3")
    parts: dict[str, tuple[Node, list[Node]]] = {}
    for title, nodes in sections:
        with on_line(line_of(title)):
            kind = known("section", slug(source(title)), _SECTIONS).replace("predict", "question")
        if kind in parts:
            raise Mistake(line_of(title), f"A step has at most one {kind} section: start a new step with `##`.")
        if kind == "try" and not found:
            raise Mistake(line_of(title), "There is nothing to try: this step has no experiment or figure.")
        parts[kind] = title, nodes
    if boxes := [node for node in text if is_choices(node)]:
        raise Mistake(line_of(boxes[0]), "Answers to choose from need a heading above them: `### Predict`.")
    return Step(
        slug(source(heading)),
        source(heading),
        prose(text),
        read_question(*parts["question"], numbers) if "question" in parts else None,
        setup,
        prose(parts["result"][1], numbers) if "result" in parts else [],
        prose(parts["try"][1], numbers) if "try" in parts else [],
        read_explanation(*parts["explain"], numbers) if "explain" in parts else None,
        figure,
    )
