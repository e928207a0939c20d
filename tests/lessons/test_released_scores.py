"""Hand-ins of version 1 hold scores from that release's seeds and efforts, and still replay as the same."""

import json

import pytest

from lrbm.engine.jobs import complete
from lrbm.lessons.course import load_course
from lrbm.lessons.homework.handin import HandIn
from lrbm.lessons.marking.replay import replaying

LESSON = """---
format: 1
minutes: 1
---

# Scores

One experiment.

## Step

Run it.

```experiment
name: {name}
settings: {settings}
numbers: [{number}]
```
"""
# The settings of each experiment, and the numbers that the release got with seed 3.
RELEASED = {
    "fantasies": (
        {"data": "bars-and-stripes", "model": "rbm", "hidden": 16, "updates": 300, "learning_rate": 1.0},
        {"distance": 0.0, "variety": 1.970531, "ink": 7.8125, "real_distance": 0.0, "patches": 1.0},
    ),
    "likelihood": (
        {"model": "rbm", "hidden": 8, "updates": 20},
        {"likelihood": -66.01885, "stderr": 0.0, "sampled": -68.69311, "thresholded": -66.01885, "grey": -68.74455},
    ),
    "settling": (
        {"preset": "lsrbm", "pretrained": True, "iterations": 8, "damping": 0.8},
        {"residual": 0.04745319, "unsettled": 9.0, "activity": 0.4992614},
    ),
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_result_replays_as_the_same(name, tmp_path):
    settings, numbers = RELEASED[name]
    (tmp_path / "scores.md").write_text(LESSON.format(name=name, settings=json.dumps(settings), number=min(numbers)))
    result = {"experiment": name, "controls": {}, "seed": 3, "settings": {"": settings}, "numbers": numbers}
    step = {"lesson": "scores", "step": "step", "answer": None, "explanation": None, "saw_solution": False}
    step |= {"first": result | {"figures": []}, "latest": None, "solved": None}
    document = {"format": "lrbm-hand-in", "version": 1, "student": "A", "steps": [step]}
    hand_in = HandIn.from_bytes(json.dumps(document).encode(), "file")
    (step,) = load_course(tmp_path / "scores.md").lessons["scores"].steps
    assert complete(replaying(step.setup, hand_in.record("scores", "step").first)) == "same"
