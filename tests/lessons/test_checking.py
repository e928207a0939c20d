import re

import pytest

import lrbm

# A line that should be named ends in a word of the message, after ←.
FAULTY = r"""---
minutes: 3
---

# Noise at $T = 0$ ← title

## First

See [the energy](01-energy.md), ← ?page=learn&lesson=energy
[a lesson](?page=learn&lesson=gibs), ← gibbs
[a step](?page=learn&lesson=other&step=3), ← step
[no page](?lesson=energy), ← ?page=learn
[a draft](?page=learn&lesson=draft), ← part
[a run](?page=explore&radius=huge), ← radius
[a page](?page=lean), ← learn
and [a sound one](?page=learn&lesson=other&step=only), with [a run](?preset=lsrbm&radius=4).
![A digit](digit.png) ← digit.png
![A cut one](cut.png) ← damaged
![A digit](my digit.png) ← space
Water is H<sub>2</sub>O. ← HTML
<!-- to do --> ← comment
So \(x^2\) grows. ← formula
Here $\term{heat}{T}$ and $\term{temperature}{T}$. ← \term{heat}

```figure
name: valleys
```

### Predcit ← predict

Which?

- [x] This
  > It is {{aftr}}. ← after
- [ ] That
  > It is {{after}, ← braces
  > and was {{befor}}. ← before

```experiment
name: denoising
settings: {noise: 0.1, method: greedy}
controls:
  noise: [0.1, 0.2]
views: [imags] ← images
claims:
  - after > 2 * before ← hold
  - later < before ← 'later'
  - after < before
```

## Second

```experiment
name: denoising
settings:
  noise: 2 ← 0.5
  metod: greedy ← method
controls:
  sweeps: [10, many] ← 'many'
claims:
  - with: {sweeps: 10}
    then: after > 1
```

### Result

{{after}} is left.

## Third

```experiment
name: nothing ← experiment
```

### Try

{{anything}} may be right.

## Third ← title

```experiment
name: annealing
settings: {data: bars-and-stripes-8, model: rbm, hidden: 4, radius: 2, pad: 0, updates: 1}
controls:
  radius: [2, 4] ← ignores
  hidden: [4, 40] ← too large
"""


def test_one_run_names_every_mistake_at_its_line_and_no_other(tmp_path, cli):
    lines = [line.partition(" ← ") for line in FAULTY.split("\n")]
    (tmp_path / "faulty.md").write_text("\n".join(text for text, _, _ in lines), "utf-8")
    for name in ("other", "draft"):
        (tmp_path / f"{name}.md").write_text("# Other\n## Only\n")
    (tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (tmp_path / "course.yaml").write_text("lessons:\n- faulty\n- other\n- enrgy")
    (tmp_path / "glossary.md").write_text("## spin\n$\\uparow$")
    status, out, _ = cli("lesson", "check", tmp_path, "--seeds", 1)
    found = [(int(line), text) for line, text in re.findall(r"faulty\.md:(\d+): (.*)", out)]
    expected = [(at, word) for at, (_, _, word) in enumerate(lines, 1) if word]
    assert [line for line, _ in found] == [line for line, _ in expected], out
    assert [text for (_, text), (_, word) in zip(found, expected, strict=True) if word not in text] == []
    assert status == 1
    assert "course.yaml:4: There is no lesson 'enrgy' here; did you mean energy?" in out
    assert r"glossary.md:2: In the formula `\uparow`" in out
    assert "The course file leaves out draft." in out


def test_a_mistake_in_the_header_hides_none_below_it(tmp_path):
    (tmp_path / "one.md").write_text("---\nminutes: three\n---\n# A\n## B\n### Explian\nWhy?\n> So.")
    (checked,) = lrbm.check_lessons(tmp_path / "one.md")
    assert [re.search(r":(\d+): ", failure)[1] for failure in checked["failures"]] == ["2", "6"]


def test_a_lesson_alone_may_link_to_those_beside_it(tmp_path):
    (tmp_path / "other.md").write_text("Not read.")
    (tmp_path / "one.md").write_text("# A\n## B\n[a](?page=learn&lesson=other)\n[b](?page=learn&lesson=absent)")
    (checked,) = lrbm.check_lessons(tmp_path / "one.md")
    assert [re.search(r":(\d+): ", failure)[1] for failure in checked["failures"]] == ["4"]


def test_the_starters_pass_and_nothing_is_overwritten(tmp_path, cli):
    folder = tmp_path / "my lessons"
    cli.json("lesson", "new", folder, "--title", "Zero: what's left?")
    assert len(cli.json("lesson", "new", folder, "--python", "--course")["files"]) == 4
    checked = cli.json("lesson", "check", folder, "--seeds", 1)
    assert [(each["name"], each["claims"]) for each in checked["lessons"]] == [("zero-what-s-left", 4), ("one-unit", 4)]
    assert checked["notes"] == []
    (folder / "mine_figure.py").write_text("# mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for flags in (["--python"], ["--title", "New", "--course"], ["--python", "--title", "Mine"]):
        assert "is there already, and nothing was written" in cli.refusal("lesson", "new", folder, *flags)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a", "--title", "Energy"], "the lab's own"), (["a", "--title", "?"], "needs a letter"), (["a.md"], "a folder")],
)
def test_a_starter_needs_a_folder_and_a_name_of_its_own(tmp_path, monkeypatch, cli, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in cli.refusal("lesson", "new", *arguments)
    assert not list(tmp_path.iterdir())
