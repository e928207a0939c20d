"""Open the lab in a browser."""

import os
import sys
import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

import segno

from lrbm.app.server.options import MEGABYTE, ServerOptions
from lrbm.engine.errors import LabError
from lrbm.engine.kernels import BACKENDS, get_backend

from ..._checks import whole_number
from ..options import Report

# What only a server that computes has any use for.
_NOT_IN_BROWSER = (
    "--scheduler", "--backend", "--allow-host", "--capacity", "--workers", "--model-mb", "--memory-mb", "--autosave-mb",
    "--autosaves",
)  # fmt: skip


def add_arguments(parser: ArgumentParser) -> None:
    usual = ServerOptions()

    def number(flag: str, default: int, meaning: str) -> None:
        parser.add_argument(flag, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})")

    number("--port", 5006, "0 takes any free one")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--address", default="localhost", metavar="A", help="where to listen (default: localhost)")
    where.add_argument("--room", action="store_true", help="listen everywhere, and print the join link and its QR code")
    parser.add_argument("--show", action="store_true", help="open a browser")
    parser.add_argument(
        "--in-browser", action="store_true", help="serve the files of lrbm site: each visitor's browser computes"
    )
    parser.add_argument("--password", help="a class password (default: $LRBM_PASSWORD, or none)")
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="a folder of your own lessons")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler for sweeps")
    parser.add_argument("--backend", choices=BACKENDS, default="auto", help="auto takes CUDA if a device works")
    parser.add_argument("--prefix", default="", metavar="/PATH", help="the path that a proxy serves the lab under")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="HOST[:PORT]", help="a further name that browsers use"
    )
    number("--capacity", usual.capacity, "tabs open at once")
    number("--workers", usual.workers, "cores to compute on")
    number("--model-mb", usual.model_bytes // MEGABYTE, "the largest model that a visitor may build")
    memory = "the memory budget of the server (default: half of the machine's)"
    parser.add_argument("--memory-mb", type=int, default=usual.memory_bytes // MEGABYTE, metavar="N", help=memory)
    number("--autosave-mb", usual.autosave_bytes // MEGABYTE, "the disk budget of all autosaves")
    parser.add_argument("--autosaves", type=Path, default=usual.autosaves, metavar="DIR", help="where they are kept")


def _name_ignored_flags(options: Namespace) -> None:
    add_arguments(usual := ArgumentParser())
    names = {flag: flag.removeprefix("--").replace("-", "_") for flag in _NOT_IN_BROWSER}
    if given := [flag for flag, name in names.items() if getattr(options, name) != usual.get_default(name)]:
        _tell(f"--in-browser ignores {', '.join(given)}: each visitor's browser computes, and keeps their work.")


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run(options: Namespace) -> Report:
    from lrbm.app.server.serving import serve  # Panel takes a second to import, which no other command should pay

    if options.lessons and not options.lessons.is_dir():
        raise LabError(f"--lessons must be a folder, and {options.lessons} is not.")
    address, port = "0.0.0.0" if options.room else options.address, whole_number("--port", options.port, 0, 65535)
    password = options.password or os.environ.get("LRBM_PASSWORD")

    def announce(url: str, join_url: str | None, key: str) -> None:
        print(f"LRBM Lab is at {url} (Ctrl-C stops it)", flush=True)
        if join_url:
            print(f"The room joins at {join_url}")
            segno.make(join_url, micro=False).terminal(compact=True)
        print(f"The lecturer's key for votes, which the room must not see: {key}", flush=True)
        if options.show:
            webbrowser.open(url)

    if options.in_browser:
        from lrbm.app.server.site_serving import serve_site

        _name_ignored_flags(options)
        serve_site(
            options.lessons,
            address,
            port,
            announce,
            lambda stage: _tell(f"{stage}…"),
            prefix=options.prefix,
            password=password,
        )
        return Report()
    if options.backend == "cuda":
        get_backend("cuda")
    chosen = ServerOptions(
        backend=options.backend,
        workers=whole_number("--workers", options.workers, 1, 1024),
        capacity=whole_number("--capacity", options.capacity, 1, 100_000),
        model_bytes=whole_number("--model-mb", options.model_mb, 64, 8192) * MEGABYTE,
        memory_bytes=whole_number("--memory-mb", options.memory_mb, 512, 10**8) * MEGABYTE,
        autosaves=options.autosaves,
        autosave_bytes=whole_number("--autosave-mb", options.autosave_mb, 1, 10**7) * MEGABYTE,
        lessons=options.lessons,
        scheduler=options.scheduler,
    )
    serve(chosen, address, port, announce, prefix=options.prefix, hosts=options.allow_host, password=password)
    return Report()
