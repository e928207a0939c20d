"""Progress bars, on standard error."""

from tqdm import tqdm

from lrbm.engine.jobs import Job, Result, complete


def with_progress(job: Job[Result], title: str, show: bool) -> Result:
    """Run a job to its end, under a bar if `show`."""
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}, {remaining} to go"
    # Left to itself, tqdm would wait for another step as large as the largest so far, such as a resumed job's first.
    pace = {"mininterval": 0.5, "miniters": 0, "delay": 0.5}
    with tqdm(total=1.0, desc=title, bar_format=layout, disable=not show, **pace) as bar:
        return complete(job, lambda share: bar.update(min(share, 1.0) - bar.n))
