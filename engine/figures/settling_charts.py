"""Mean field's way to a fixed point."""

from ..measures.settling import RESIDUAL_FLOOR, MeanFieldTrace
from .description import Axis, Chart, Line, Mark

_ITERATION = Axis("iteration", whole=True)
NOTHING_TO_SETTLE = Chart(
    "Mean field", empty="Without laterals there is nothing to settle: one pass gives the exact probabilities."
)


def residual_chart(trace: MeanFieldTrace, used: int) -> Chart:
    """The residual after each iteration, with a mark at the number of iterations that the run uses."""
    count = len(trace.residuals)
    return Chart(
        "Residual of mean field",
        _ITERATION,
        Axis("residual", low=RESIDUAL_FLOOR, high=1, log=True),
        [Line(range(count), trace.residuals)],
        [Mark(used, "used")] if used < count else [],
    )


def restless_chart(trace: MeanFieldTrace) -> Chart:
    """The probability of the unit that moves most."""
    curve = Line(range(len(trace.restless)), trace.restless, colour="orange")
    return Chart("The most restless unit", _ITERATION, Axis("most restless h", low=0, high=1), [curve])
