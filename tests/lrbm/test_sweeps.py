import csv
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import nbformat
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

import lrbm
from lrbm import Sweep, evaluate, sweep
from lrbm.app.pages.sweep.runner import SweepRunner
from lrbm.app.server.lab import Lab
from lrbm.app.server.options import ServerOptions
from lrbm.engine.sweeps import executors, folder, worker
from lrbm.engine.sweeps.trial import Outcome

SAMPLE = Path(__file__).parents[1] / "samples" / "sweep-v1"
IMAGES = np.random.default_rng(0).random((40, 3, 3), np.float32)
GRID = {"radius": [1, 2], "lateral_radius": [0, 2]}
SMALL = {"maps": 2, "updates": 60, "batch_size": 16}
FLAGS = ["--data", "bars-and-stripes-3", "--maps", "2", "--updates", "20", "--seeds", "1", "--workers", "1"]


def figures(done):
    """All but the timings."""
    return [{name: value for name, value in row.items() if name != "seconds"} for row in done.runs]


def until(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    return sweep(GRID, IMAGES, seeds=2, workers=1, out=out, keep_runs=True, **SMALL), out


@pytest.fixture
def trials_run(monkeypatch):
    """The settings of each trial that runs in this process."""
    seen, real = [], worker.outcome_of
    monkeypatch.setattr(worker, "outcome_of", lambda spec, data: seen.append(spec.settings) or real(spec, data))
    return seen


def test_a_row_is_what_training_and_evaluating_that_run_give(alone):
    done, out = alone
    row = done.runs[-1]
    run = lrbm.train(IMAGES, radius=2, lateral_radius=2, seed=1, backend="cpu", **SMALL)
    scored = evaluate(run, effort="quick", fantasies=True)
    assert (row["radius"], row["lateral_radius"], row["seed"], row["parameters"]) == (2, 2, 1, run.parameters)
    assert row["log_likelihood"] == pytest.approx(scored["log_likelihood"], abs=1e-4)
    assert (row["kind"], row["distance"]) == (scored["kind"], scored["fantasies"]["distance"])
    kept = lrbm.load(out / "runs" / "radius=2,lateral_radius=2,seed=1.npz")
    assert np.array_equal(kept.matrices()["L"], run.matrices()["L"])
    assert len({row["log_likelihood"] for row in done.runs}) == 8


def test_the_folder_holds_the_tables_and_opens_without_the_data(alone):
    done, out = alone
    with (out / "cells.csv").open() as file:
        cells = list(csv.DictReader(file))
    means = np.reshape([row["log_likelihood"] for row in done.runs], (4, 2)).mean(axis=1)
    assert np.allclose([float(cell["log_likelihood"]) for cell in cells], means)
    assert len((out / "runs.csv").read_text().splitlines()) == 9
    opened = Sweep.open(out)
    assert (opened.runs, opened.pending) == (done.runs, 0)


def local_workers():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] if "LokyProcess" in " ".join(child.cmdline()) else []
    return found


@pytest.mark.short
def test_local_workers_give_the_same_even_if_one_is_killed(alone):
    results = Sweep(GRID, IMAGES, seeds=2, **SMALL)._results
    specs = {trial: results.spec(trial) for trial in results.pending}
    executor = executors.LocalExecutor(specs, results.plan.data, 2)
    executor.start()
    try:
        until(local_workers)[0].kill()
        results.outcomes = dict(executor.take(240) for _ in range(8))
    finally:
        executor.close()
    assert [row["log_likelihood"] for row in results.runs()] == [row["log_likelihood"] for row in alone[0].runs]
    assert not local_workers()


def test_a_trial_that_kills_its_worker_or_raises_fails_alone(monkeypatch):
    def troubled(spec, data):
        if spec.settings["radius"] == 1:
            os._exit(1)
        return Outcome("done", distance=1 / (spec.settings["radius"] - 2))

    monkeypatch.setattr(worker, "outcome_of", troubled)
    done = sweep({"radius": [1, 2, 3, 4]}, IMAGES, seeds=1, workers=2)
    assert [(row["status"], row["distance"]) for row in done.runs] == [("failed", None)] * 2 + [
        ("done", 1),
        ("done", 0.5),
    ]
    assert "worker died" in done.runs[0]["message"]
    assert "ZeroDivisionError" in done.runs[1]["message"]
    assert done.pending == 2


UNGUARDED = """
import lrbm
print("once")
done = lrbm.sweep({"radius": [1, 2]}, "bars-and-stripes-3", seeds=1, updates=5, effort="none", workers=2)
print(*(row["status"] for row in done.runs))
"""


def test_workers_need_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    ended = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("once\ndone done\n", "")


def test_workers_serve_a_notebook():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(UNGUARDED)])
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute()
    assert "".join(output["text"] for output in notebook.cells[0].outputs) == "once\ndone done\n"


def test_a_cluster_gives_the_same_even_if_a_worker_is_killed(alone):
    distributed = pytest.importorskip("distributed")
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with ExitStack() as stack:
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, protocol="tcp", scheduler_port=0, **here))
        client, address = stack.enter_context(distributed.Client(cluster)), cluster.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", "1"]
        command += [f"--{name.replace('_', '-')}={value}" for name, value in here.items()] + ["--no-dashboard"]
        for name in ("kept", "killed"):
            victim = stack.enter_context(subprocess.Popen([*command, "--name", name]))
            stack.callback(victim.kill)
        client.wait_for_workers(2, timeout=240)
        (state,) = (state for state in cluster.scheduler.workers.values() if state.name == "killed")
        lost = []

        def kill_midway():
            lost.extend(until(lambda: [task.key for task in list(state.processing) if "on_cluster" in task.key]))
            victim.kill()

        killer = threading.Thread(target=kill_midway)
        killer.start()
        done = sweep(GRID, IMAGES, seeds=2, scheduler=address, **SMALL)
        killer.join()
        assert lost
        assert victim.wait() != 0
        assert figures(done) == figures(alone[0])

        on_a_page = SweepRunner(
            Sweep(GRID, IMAGES, seeds=1, **SMALL)._results, Lab(ServerOptions(scheduler=address)).host
        )
        on_a_page.start()
        until(lambda: on_a_page.work() and not on_a_page.left)
        assert [row["distance"] for row in on_a_page.results.runs()] == [row["distance"] for row in done.runs[::2]]

        # Closing the executor stops a trial that has begun, so the one worker that is left is free again.
        endless = Sweep({"updates": [10**9]}, IMAGES, seeds=1)._results
        executor = executors.ClusterExecutor(
            {trial: endless.spec(trial) for trial in endless.pending}, endless.plan.data, address
        )
        executor.start()
        until(
            lambda: any(
                "on_cluster" in key for key in client.run(lambda dask_worker: str(dask_worker.active_keys)).values()
            )
        )
        executor.close()
        assert client.submit(abs, -1).result(timeout=240) == 1


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(lrbm.LabError, match=r"Cannot reach the Dask scheduler at 127\.0\.0\.1"):
            sweep(GRID, IMAGES, scheduler=f"127.0.0.1:{deaf.getsockname()[1]}", **SMALL)


@pytest.mark.parametrize(("how", "workers"), [(signal.SIGKILL, "2"), (signal.SIGINT, "2"), (signal.SIGINT, "1")])
def test_a_stopped_sweep_keeps_its_finished_runs_and_leaves_no_worker(how, workers, tmp_path, monkeypatch, cli):
    flags = ["--vary", "updates=5,1000000000", "--data", "bars-and-stripes-3", "--seeds", "1", "--effort", "none"]
    command = [sys.executable, "-m", "lrbm", "sweep", *flags, "--out", tmp_path, "--workers", workers]
    finished = tmp_path / "runs" / "updates=5,seed=0.json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, start_new_session=True) as process:
        try:
            until(finished.exists)
        finally:
            # A terminal sends Ctrl-C to the workers too; a kill reaches only the command.
            (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        # The workers share standard error, so it ends only when they have.
        _, said = process.communicate(timeout=240)
    assert "2 of 2 runs to do: about" in said
    assert "Traceback" not in said
    assert how == signal.SIGKILL or (process.returncode == 130 and f"--resume {tmp_path}" in said)
    before, seen = json.loads(finished.read_text()), []
    monkeypatch.setattr(worker, "outcome_of", lambda spec, data: seen.append(spec.settings) or Outcome("diverged"))
    rows = cli.json("sweep", "--resume", tmp_path)["runs"]
    assert [settings["updates"] for settings in seen] == [10**9]
    assert rows[0] == {"updates": 5, "seed": 0} | before


def test_a_sweep_can_gain_values_and_seeds_but_not_become_another(cli, tmp_path, trials_run):
    flags = [*FLAGS, "--out", tmp_path]
    first = cli.json("sweep", "--vary", "radius=2", *flags)["runs"]
    grown = cli.json("sweep", "--vary", "radius=1,2", *flags, "--seeds", 2)["runs"]
    assert [(settings["radius"], settings["seed"]) for settings in trials_run] == [(2, 0), (1, 0), (1, 1), (2, 1)]
    assert grown[2] == first[0]
    other = ["--seeds", 2, "--damping", 0.5, "--data", "bars-and-stripes"]
    assert "differs in its damping, data, grid" in cli.refusal("sweep", "--vary", "radius=1", *flags, *other)
    assert Sweep.open(tmp_path).runs == grown


def test_other_images_are_other_data(alone):
    with pytest.raises(lrbm.LabError, match="differs in its data:"):
        Sweep(GRID, 1 - IMAGES, seeds=2, out=alone[1], **SMALL)


def test_a_diverging_cell_is_marked_and_the_rest_are_measured(cli, tmp_path):
    wild = ["--weight-decay", 1, "--schedule", "constant"]
    status, out, _ = cli("sweep", "--vary", "learning-rate=100,0.1", *FLAGS, *wild, "--out", tmp_path)
    assert status == 0
    assert "1 diverged" in out.splitlines()[1]
    diverged, done = Sweep.open(tmp_path).runs
    assert (diverged["status"], diverged["distance"], done["status"]) == ("diverged", None, "done")
    assert -9 * np.log(2) - 1 < done["log_likelihood"] < -np.log(14)


def test_the_estimate_grows_with_the_work_and_runs_nothing(cli, tmp_path, trials_run):
    flags = ["--vary", "radius=1,2", *FLAGS, "--estimate", "--out", tmp_path / "sweep"]
    short, long = (cli.json("sweep", *flags, "--updates", updates)["expected_seconds"] for updates in (1, 10**9))
    assert 0 < 1000 * short < long
    assert not trials_run
    assert not (tmp_path / "sweep").exists()


def test_the_command_refuses_in_one_line(cli, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    assert "in use for something else" in cli.refusal("sweep", "--vary", "radius=2", *FLAGS, "--out", tmp_path)
    assert "Say what to vary" in cli.refusal("sweep", "--out", tmp_path)
    assert "such as radius=2,4,6" in cli.refusal("sweep", "--vary", "radius", "--out", tmp_path)
    assert "both varied and given" in cli.refusal("sweep", "--vary", "maps=1,2", *FLAGS, "--estimate")
    assert "has no sweep.json" in cli.refusal("sweep", "--resume", tmp_path)
    assert "keeps its plan" in cli.refusal("sweep", "--resume", SAMPLE, "--seeds", 9)
    assert (tmp_path / "runs.csv").read_text() == "mine"


def test_version_1_opens_and_carries_on(tmp_path, trials_run):
    copy = shutil.copytree(SAMPLE, tmp_path / "sweep")
    (copy / "runs" / "radius=2,seed=0.json").write_text('{"status": "do')
    opened = Sweep.open(copy).run(workers=1)
    assert [settings["radius"] for settings in trials_run] == [2]
    assert opened.runs[0] == Sweep.open(SAMPLE).runs[0]
    assert [(row["parameters"], row["kind"]) for row in opened.runs] == [(37, "exact"), (61, "exact")]


def test_a_newer_version_is_refused_by_name():
    newer = (SAMPLE / "sweep.json").read_bytes().replace(b'"version": 1', b'"version": 3')
    with pytest.raises(lrbm.LabError, match="the sweep mine: a newer LRBM Lab wrote it"):
        folder.read_sweep({"sweep.json": newer}.get, "mine")


JSON = st.sampled_from([None, True, -1, 1e400, 10**40, "", "../x", [], [[]], {}, {"radius": {}}, {"built_in": True}])


@given(st.sampled_from(["sweep.json", "runs/radius=1,seed=0.json"]), st.integers(0, 99), JSON)
def test_a_damaged_folder_is_read_or_refused(name, place, value):
    files = {path.relative_to(SAMPLE).as_posix(): path.read_bytes() for path in SAMPLE.rglob("*.*")}
    stored = json.loads(files[name])
    files[name] = json.dumps(stored | {list(stored)[place % len(stored)]: value}).encode()
    try:
        results = folder.read_sweep(files.get, "mine")
    except lrbm.LabError as error:
        assert str(error).startswith("Cannot open the sweep mine: ")
    else:
        assert json.dumps(results.cells(), allow_nan=False)
