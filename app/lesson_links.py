"""Which step of the course explains each view and tool. web/lesson_link.js shows the links.

They are facts of the page, so that Explore need not read the course, which would delay a site's first screen.
"""

from lrbm.lessons.course import Course

# By a card's name, or "tool-" and a tool's. Of several steps, the first that the course has is taken.
STEPS: dict[str, list[tuple[str, str]]] = {
    "image": [("local", "give-each-unit-a-window"), ("gibbs", "one-half-step")],
    "fantasies": [("gibbs", "count-the-visits"), ("laterals", "good-strokes")],
    "filters": [("laterals", "what-a-unit-asks-for"), ("local", "watch-the-filters")],
    "energy": [("tiny-rbm", "lower-is-better"), ("energy", "only-differences-count")],
    "settling": [("mean-field", "break-it-then-mend-it")],
    "curves": [("judging", "the-tempting-shortcut")],
    "phases": [("learning", "two-phases")],
    "filter-pair": [("local", "watch-the-filters")],
    "scores": [("judging", "the-best-possible-score")],
    "tool-all_filters": [("local", "watch-the-filters")],
    "tool-evaluate": [("judging", "estimating-z")],
    "tool-classify": [("classification", "a-hundred-labels")],
    "tool-autoencode": [("deep", "a-digit-in-two-numbers")],
    "tool-ising": [("temperature", "heat-a-magnet")],
    "tool-denoise": [("energy", "clean-up-a-digit")],
    "tool-restore": [("photographs", "neighbours-agree")],
}


def lesson_links(course: Course) -> dict[str, dict[str, str]]:
    """Each view's lesson and step, with their titles. A view whose steps the course does not list has no link."""
    links: dict[str, dict[str, str]] = {}
    for view, places in STEPS.items():
        for name, step_name in places:
            if name in course.listed and (step := (lesson := course.lessons[name]).step(step_name)):
                links.setdefault(view, {"lesson": name, "step": step_name, "title": step.title, "of": lesson.title})
    return links
