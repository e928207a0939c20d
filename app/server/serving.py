"""Starting the web server."""

import logging
import secrets
import socket
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from bokeh.io import curdoc
from panel.io.server import get_server

from lrbm.engine.errors import LabError

from ..site.output import SERVICE_WORKER
from . import access, token_cookie, voting
from .ballot_box import BallotBox
from .courses import current_course
from .document import fill_document
from .lab import Lab
from .listening import LOOPBACK, links, listening, room_host, run_until_stopped
from .no_offline_copy import NoOfflineCopy
from .options import ServerOptions
from .panel_hooks import Authentication, allow_origins, redirect_bare_prefix


def extended_path(absolute: PureWindowsPath) -> str:
    """The spelling of a path that Windows lets pass 260 characters."""
    text = str(absolute)
    if text.startswith("\\\\?\\"):
        return text
    return rf"\\?\UNC{text[1:]}" if text.startswith("\\\\") else rf"\\?\{text}"


def serve(
    options: ServerOptions,
    address: str,
    port: int,
    announce: Callable[[str, str | None, str], None],
    *,
    prefix: str = "",
    hosts: Sequence[str] = (),
    password: str | None = None,
) -> None:
    """Serve until interrupted. `announce` gets the links for this machine and the room, and the votes' key."""
    logging.basicConfig(level=logging.WARNING)
    for chatty in ("tornado.access", "bokeh.server.views.ws"):  # they warn of every tab that closes
        logging.getLogger(chatty).setLevel(logging.ERROR)
    if sys.platform == "win32":
        options = replace(options, autosaves=Path(extended_path(PureWindowsPath(options.autosaves.resolve()))))
    lab, box = Lab(options), BallotBox(options.autosaves / "votes")
    votes = {"box": box, "course": partial(current_course, options.lessons), "needs_password": bool(password)}
    routes: list[tuple[Any, ...]] = [
        (f"/{token_cookie.ROUTE}", token_cookie.TokenCookie),
        (f"/{access.HOST_ROUTE}", access.HostCheck),
        (f"/{voting.ROUTE}", voting.Voting, votes),
        (f"/{SERVICE_WORKER}", NoOfflineCopy),  # `--in-browser` may have been here before
    ]
    if password:
        routes.append((f"/{access.LOGIN_ROUTE}", access.Login, {"password": access.ClassPassword(password)}))
    with listening(address, port):
        server = get_server(
            {"/": lambda: fill_document(curdoc(), lab, token_cookie.ROUTE, access.HOST_ROUTE, voting.ROUTE)},
            port=port,
            address=address,
            prefix=prefix,
            extra_patterns=routes,
            location=False,
            auth_provider=Authentication(partial(access.user_of, needs_password=bool(password)), access.LOGIN_ROUTE),
            cookie_secret=secrets.token_urlsafe(32) if password else None,
            # Bokeh would copy them into a token that comes back as one header, which proxies limit to 8 kB.
            include_cookies=[],
            include_headers=[],
            keep_alive_milliseconds=15_000,
            websocket_max_message_size=2 * 2**20,
            use_xheaders=True,
        )
    # Only pages from these hosts may open a socket. The port is known only now, if it was 0.
    room = room_host(address)
    names = [*LOOPBACK, *([room, socket.gethostname().lower()] if room else [])]
    allow_origins(server, [*(f"{name}:{server.port}" for name in names), *map(str.lower, hosts)])
    redirect_bare_prefix(server)
    url, join_url = links(address, server.port, server.prefix)
    lab.options = replace(options, join_url=join_url)
    lab.start()
    server.start()
    try:
        with box.sharing_key(server.port):
            run_until_stopped(server.io_loop, lambda: announce(url, join_url, box.key))
    finally:
        unsaved = lab.stop()
    if unsaved:
        raise LabError(f"The work of {unsaved} of the visitors could not be saved; the log above says why.")
