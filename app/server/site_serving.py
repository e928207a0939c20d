"""Serving a site's files to a room: `lrbm serve --in-browser`. The visitors' browsers do all of the computing."""

import asyncio
import logging
import re
import secrets
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RedirectHandler, RequestHandler

from ..site.building import build_site
from ..site.output import PAGE, SERVICE_WORKER
from . import access, voting
from .ballot_box import BallotBox
from .courses import current_course
from .listening import links, listening, run_until_stopped
from .no_offline_copy import NoOfflineCopy

# Not `mimetypes`: on Windows it asks the registry, which may call a script plain text.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".css": "text/css",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
}


class _SiteFile(RequestHandler):
    """One of a site's files, from memory."""

    def initialize(self, contents: Mapping[str, bytes], needs_password: bool) -> None:
        self._contents, self._needs_password = contents, needs_password

    def get(self, name: str) -> None:
        name = name or PAGE
        if not access.user_of(self, self._needs_password):
            if name != PAGE:  # a script that followed a redirect would take the login form for its file
                raise HTTPError(403)
            return self.redirect(f"{access.LOGIN_ROUTE}?{urlencode({'next': self.request.uri})}")
        if name not in self._contents:
            raise HTTPError(404)
        # Every other file is named by its contents. No proxy may keep one for those who lack the password.
        keeping = "no-cache" if name in (PAGE, SERVICE_WORKER) else "max-age=31536000, immutable"
        self.set_header("Cache-Control", f"private, {keeping}")
        self.set_header("Content-Type", _TYPES.get(PurePosixPath(name).suffix, "application/octet-stream"))
        self.write(self._contents[name])

    head = get


def _application(
    contents: Mapping[str, bytes], prefix: str, password: str | None, box: BallotBox, lessons: Path | None
) -> Application:
    folder = re.escape(prefix)
    routes: list[Any] = [(folder, RedirectHandler, {"url": f"{prefix}/", "permanent": False})] if prefix else []
    if password:
        routes += [
            (f"{folder}/{access.LOGIN_ROUTE}", access.Login, {"password": access.ClassPassword(password)}),
            (f"{folder}/{SERVICE_WORKER}", NoOfflineCopy),  # a copy would open without the password
        ]
    votes = {"box": box, "course": partial(current_course, lessons), "needs_password": bool(password)}
    routes.append((f"{folder}/{voting.ROUTE}", voting.Voting, votes))
    routes.append((f"{folder}/(.*)", _SiteFile, {"contents": contents, "needs_password": bool(password)}))
    return Application(routes, cookie_secret=secrets.token_urlsafe(32), compress_response=True)


def serve_site(
    lessons: Path | None,
    address: str,
    port: int,
    announce: Callable[[str, str | None, str], None],
    tell: Callable[[str], object],
    *,
    prefix: str = "",
    password: str | None = None,
) -> None:
    """Build a site, and serve it until interrupted. `announce` is as for `serve`, and `tell` as for `build_site`."""
    logging.getLogger("tornado.access").setLevel(logging.ERROR)
    prefix = f"/{prefix.strip('/')}".rstrip("/")
    with listening(address, port):  # first, since the join link needs the port, and a busy one should cost no build
        sockets = bind_sockets(port, address)
    url, join_url = links(address, sockets[0].getsockname()[1], prefix)
    contents = build_site(lessons, tell, join_url, votes_route=voting.ROUTE).files.contents
    asyncio.set_event_loop(asyncio.new_event_loop())
    with TemporaryDirectory(prefix="lrbm-votes-") as scratch:
        box = BallotBox(Path(scratch))
        HTTPServer(_application(contents, prefix, password, box, lessons), max_body_size=2**16).add_sockets(sockets)
        run_until_stopped(IOLoop.current(), lambda: announce(url, join_url, box.key))
