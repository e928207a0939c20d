"""Reads one lesson file. docs/lessons.md describes the format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

from markdown_it.tree import SyntaxTreeNode as Node

from lrbm.engine.io.formats import NewerFormat

from ..authored.own_experiments import figure_in
from ..authored.own_files import OwnFiles
from ..homework.assignments import read_for_everybody
from ..lesson import Lesson, Step
from ..links import slug
from ..mechanism import FigureSetup
from ..mechanisms import MECHANISMS
from ..mistakes import Mistake, carrying_on, counting, gathering, meant, note, on_line
from ..prose import ANY_NUMBER, blocks, line_of, prose, source
from .figure_reader import read_figure
from .header import Header, read_header
from .misplaced import exposed_answers, refuse_a_stray_header
from .question_reader import is_choices, points_in, read_explanation, read_question
from .setup_reader import own_file, read_setup
from .yaml_blocks import YamlEntry, kind_of_block

_SECTIONS = "predict", "question", "result", "try", "explain"
_Parts: TypeAlias = dict[str, tuple[Node, list[Node]]]


def name_of(path: Path) -> str:
    """The file's name without the number that gives its place: 01-energy.md is `energy`."""
    return slug(re.sub(r"^\d+[\W_]+(?=\w)", "", path.stem)) or "lesson"


def read_lesson(text: str, path: Path, files: OwnFiles | None = None) -> Lesson:
    """The lesson that `text` holds. It raises a `Mistake` for the first thing that is wrong."""
    with gathering() as mistakes:
        lesson = read_draft(text, path, files or OwnFiles(path.parent))
    if mistakes:
        raise mistakes[0]
    return lesson


def read_draft(text: str, path: Path, files: OwnFiles) -> Lesson:
    """As much of the lesson as can be read, for a caller who is `gathering` its mistakes."""
    read = partial(_read, path=path, files=files)
    # Only an assignment has <<name>>. Any other lesson can be read on past a mistake in its header.
    if "<<" not in text:
        with carrying_on():
            return read_for_everybody(text, read)
        return read(text)
    return read_for_everybody(text, read)


def _read(text: str, path: Path, files: OwnFiles) -> Lesson:
    header, nodes, is_sound = _header(text, files)
    refuse_a_stray_header(nodes)
    _find_pictures(nodes, files)
    opening, sections = _split(nodes, "h2")
    titles = [node for node in nodes if node.tag == "h1"]
    if len(titles) != 1 or titles[0] not in opening:
        line = line_of(titles[-1]) if titles else 1
        note(Mistake(line, "A lesson has one title, `# Like this`, above its steps, `## Like this`."))
    if not sections:
        line = line_of(titles[0]) if titles else 1
        raise Mistake(line, "A lesson needs at least one step: a heading such as `## The first step`.")
    if stray := [node for node in opening if node.tag == "h3" or kind_of_block(node)]:
        note(Mistake(line_of(stray[0]), "This belongs in a step: put a heading such as `## The first step` above it."))
        opening = opening[: opening.index(stray[0])]
    steps: list[Step] = []
    for heading, body in sections:
        step = _step(heading, body, header, files)
        if not step.name or step.name in (each.name for each in steps):
            note(Mistake(line_of(heading), "Each step needs a title of its own: links and hand-ins name it by that."))
        steps.append(step)
    if not is_sound:  # its settings may be amiss, and the claims would then be tested on other runs than were meant
        steps = [replace(step, setup=None) if step.setup and step.setup.takes_a_model else step for step in steps]
    title, summary = source(titles[0]) if titles else "", prose(node for node in opening if node not in titles)
    return Lesson(name_of(path), path, title, summary, header.minutes, tuple(steps), text, header.reworded)


def _header(text: str, files: OwnFiles) -> tuple[Header, list[Node], bool]:
    """The header, the Markdown below it, and whether the header has no mistake."""
    read = None
    with counting() as mistakes:
        read = read_header(text)
    if mistakes and isinstance(mistakes[-1].__cause__, NewerFormat):
        raise mistakes[-1]  # the rest may follow other rules
    header, nodes = read or (Header(), [node for node in blocks(text) if node.type != "front_matter"])
    shared = {name: replace(entry, own_data=files.data_of) for name, entry in header.settings.items()}
    return replace(header, settings=shared), nodes, not mistakes


def _find_pictures(nodes: list[Node], files: OwnFiles) -> None:
    """Give each picture its key, which `prose` looks for."""
    for block in nodes:
        for node in (inner for inner in block.walk() if inner.type == "image"):
            node.meta["picture"] = ""
            with carrying_on(line_of(node)):
                node.meta["picture"] = files.picture(str(node.attrs["src"])).key
            if not node.content.strip():
                advice = "say what it shows, for those who cannot see it, as in `![A noisy seven](seven.png)`"
                note(Mistake(line_of(node), f"This picture has no text: {advice}."))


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


def _yaml_blocks(body: list[Node], files: OwnFiles) -> dict[str, YamlEntry | None]:
    """A step's experiment and figure, by those names. One that is there but cannot be read is None."""
    found: dict[str, YamlEntry | None] = {}
    for node in (inner for block in body for inner in block.walk()):
        if (kind := kind_of_block(node)) in found:
            note(Mistake(line_of(node), f"A step has at most one {kind}: start a new step with `##`."))
        elif kind:
            if node not in body:
                note(Mistake(line_of(node), f"The {kind} must not be indented, or it is part of the list above it."))
            found[kind] = None
            with carrying_on(line_of(node)):
                if re.search(r"^(```\w|#{2,3} )", node.content, re.MULTILINE) and _is_unclosed(node):
                    raise Mistake(line_of(node), f"The {kind} is never closed: end it with a line ```.")
                block = YamlEntry.read(node.content, line_of(node) + 1, f"the {kind}")
                found[kind] = replace(block, own_data=files.data_of)
        elif node.type in ("fence", "code_block") and re.match(r"\s*name:", node.content):
            advice = "open the block with ```experiment or ```figure, at the start of a line"
            note(Mistake(line_of(node), f"To run this, {advice}."))
            found.setdefault("experiment", None)
    return found


def _is_unclosed(fence: Node) -> bool:
    """It then runs to the end of the file, or through the opening of the next block."""
    start, end = fence.map or (0, 0)
    return "\n```" in fence.content or end - start < len(fence.content.splitlines()) + 2


def _figure(block: YamlEntry, header: Header, files: OwnFiles) -> FigureSetup | None:
    with counting() as mistakes:
        mechanisms = MECHANISMS
        if named := own_file(block):
            with on_line(named.line):
                own = figure_in(files.code.module(named.text()), named.text())
            mechanisms = {named.text().lower().replace("_", "-"): own}
        with on_line(block.line):
            figure = read_figure(block, header.settings, mechanisms)
    return None if mistakes else figure


def _sections(sections: list[tuple[Node, list[Node]]], can_be_tried: bool) -> tuple[_Parts, dict[str, float]]:
    """Each section by its kind, and the points that their headings give."""
    parts: _Parts = {}
    points: dict[str, float] = {}
    for title, nodes in sections:
        words, worth = source(title).partition("(")[0], None
        with carrying_on(line_of(title)):
            words, worth = points_in(source(title))
        kind = (meant(line_of(title), "section", slug(words), _SECTIONS) or "").replace("predict", "question")
        if kind in parts:
            note(Mistake(line_of(title), f"A step has at most one {kind} section: start a new step with `##`."))
        elif kind == "try" and not can_be_tried:
            note(Mistake(line_of(title), "There is nothing to try: this step has no experiment or figure."))
        elif kind:
            parts[kind] = title, nodes
            if worth is not None:
                points[{"try": "goal", "explain": "explanation"}.get(kind, kind)] = worth
    return parts, points


def _step(heading: Node, body: list[Node], header: Header, files: OwnFiles) -> Step:
    found = _yaml_blocks(body, files)
    setup = figure = question = explanation = None
    numbers: Collection[str] | None = ANY_NUMBER if "experiment" in found else None
    if block := found.get("experiment"):
        with carrying_on(block.line):
            setup, numbers = read_setup(block, header.settings, files)
    if block := found.get("figure"):
        figure = _figure(block, header, files)
    text, sections = _split([node for node in body if not kind_of_block(node)], "h3")
    parts, points = _sections(sections, can_be_tried=bool(found))
    for mistake in exposed_answers(
        {"": text} | {kind: each[1] for kind, each in parts.items()}, bool(header.assignment)
    ):
        note(mistake)
    if "goal" in points and not (setup.goal if setup else "experiment" in found):
        note(Mistake(line_of(parts["try"][0]), "Nobody can earn these points: the step's experiment needs a `goal`."))
    if "result" in points or (header.assignment and points_in(source(heading))[1] is not None):
        line = line_of(parts["result"][0] if "result" in points else heading)
        note(Mistake(line, "Points count only after `### Question`, `### Try` or `### Explain`."))
    if boxes := [node for node in text if is_choices(node)]:
        note(Mistake(line_of(boxes[0]), "Answers to choose from need a heading above them: `### Predict`."))
        text = text[: text.index(boxes[0])]
    opening = prose(text)
    # A numeric question cannot be judged without the experiment that it is about.
    if "question" in parts and (setup or "experiment" not in found or any(map(is_choices, parts["question"][1]))):
        with carrying_on(line_of(parts["question"][0])):
            question = read_question(*parts["question"], numbers, setup, header)
    result, challenge = (prose(parts[kind][1], numbers) if kind in parts else [] for kind in ("result", "try"))
    if "explain" in parts:
        with carrying_on(line_of(parts["explain"][0])):
            explanation = read_explanation(*parts["explain"], numbers, header)
    title = source(heading)
    return Step(slug(title), title, opening, question, setup, result, challenge, explanation, figure, points)
