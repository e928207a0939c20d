"""One run of a step's experiment, with each of its variants. Identical runs are computed once, for everybody."""

from functools import partial

from lrbm.engine.errors import LabError
from lrbm.engine.jobs import Job, part

from .experiment import Outputs, Values
from .figures import Figure, are_curves, overlaid
from .setups import MOST_SEED, Setup, Variant
from .sharing import Computation, Shared

Film = tuple[tuple[float, Figure], ...]  # one view's figures, each with its time on the experiment's clock

# One run yields up to 150 kB. Experiments without a seed are instant, and a class that edits weights makes
# hundreds of them, so they are kept apart, where they cannot push out the costly ones.
_SEEDED: Shared[Outputs] = Shared(256)
_INSTANT: Shared[Outputs] = Shared(64)


class ExperimentRun:
    """A step's experiment with the controls as `chosen`, and one seed. Its results grow while `running` is driven."""

    def __init__(self, setup: Setup, chosen: Values, seed: int) -> None:
        if not 0 <= seed <= MOST_SEED:
            raise LabError(f"seed must be from 0 to {MOST_SEED:,}, not {seed}.")
        self.setup, self.chosen, self.seed = setup, setup.chosen(chosen), seed if setup.seeded else 0
        self.values = {variant.name: setup.values(variant, self.chosen) for variant in setup.variants}
        self._computations = [self._shared(values) for values in self.values.values()]

    def _shared(self, values: Values) -> Computation[Outputs]:
        # Not by name: a lecturer's experiment is another once its file has changed.
        key = self.setup.experiment, self.seed, *sorted(values.items())
        return (_SEEDED if self.setup.seeded else _INSTANT).get(
            key, Outputs(), partial(self.setup.experiment.run, values, self.seed)
        )

    def running(self) -> Job["ExperimentRun"]:
        """Run the variants to their end, in turn."""
        count = len(self._computations)
        for at, computation in enumerate(self._computations):
            yield from part(computation.following(), at / count, (at + 1) / count)
        return self

    @property
    def numbers(self) -> dict[str, float]:
        return {
            variant.qualified(name): value
            for variant, outputs in self._outputs
            for name, value in outputs.numbers.items()
        }

    @property
    def _outputs(self) -> list[tuple[Variant, Outputs]]:
        return [(variant, each.work) for variant, each in zip(self.setup.variants, self._computations, strict=True)]

    def films(self, views: tuple[str, ...]) -> list[Film]:
        """What those views show so far. The variants' curves share one chart, and other figures stand in a row."""
        films: list[Film] = []
        for view in views:
            each = [(variant.label, film) for variant, outputs in self._outputs if (film := outputs.films.get(view))]
            if len(self._computations) == 1 or not each:
                films += [film for _, film in each]
            elif are_curves(each[0][1][-1][1]):
                films.append(((0, overlaid([(label, film[-1][1]) for label, film in each])),))
            elif len(each) > 1 and all(film == each[0][1] for _, film in each[1:]):
                films.append(each[0][1])
            else:
                films += [tuple((at, figure | {"variant": label}) for at, figure in film) for label, film in each]
        return films

    def figures(self) -> list[Figure]:
        """The step's views at the end."""
        return [film[-1][1] for film in self.films(self.setup.views)]
