"""The route of a room's votes, for both servers. web/learn/votes/line.js is the other half.

Keys and choices travel in the body of a request, which no server or proxy logs.
"""

import json
import logging
from collections.abc import Callable
from typing import Any

from tornado.web import HTTPError, RequestHandler

from lrbm.engine.errors import LabError
from lrbm.lessons.course import Course

from . import access
from .ballot_box import BallotBox
from .vote import Vote

ROUTE = "votes"
_log = logging.getLogger(__name__)
_LONGEST_BODY = 2000
_WRONG_KEY = "That is not the lecturer's key. lrbm serve prints a new one each time that it starts."
_MOVES = {"reveal": Vote.reveal, "again": Vote.again, "end": Vote.end}


def _field(message: dict[str, Any], name: str, kind: type) -> Any:
    if type(message.get(name)) is not kind:
        raise HTTPError(400)
    return message[name]


def _new_vote(course: Course, lesson_name: str, step_name: str) -> Vote:
    step = (lesson := course.offered(lesson_name)).step(step_name)
    if not (step and step.question and step.question.choices) or lesson.assignment:
        raise LabError("Only a lesson's question with answers to choose from takes votes.")
    return Vote(lesson_name, step_name, len(step.question.choices))


class Voting(RequestHandler):
    """GET the vote, or POST an `action`. Each answer has the `vote` as anyone may see it, and perhaps a `refusal`."""

    def initialize(self, box: BallotBox, course: Callable[[], Course], needs_password: bool) -> None:
        self._box, self._course, self._needs_password = box, course, needs_password

    def prepare(self) -> None:
        if not access.user_of(self, self._needs_password):
            raise HTTPError(403)
        self.set_header("Cache-Control", "no-store")

    def get(self) -> None:
        self._answer()

    def post(self) -> None:
        message = self._message()
        action = _field(message, "action", str)
        if action != "cast" and not self._box.accepts(_field(message, "key", str)):
            return self._answer(422, _WRONG_KEY)
        try:
            if action != "unlock":  # which only tries the key
                self._act(action, message)
        except LabError as error:
            return self._answer(409, str(error))
        except OSError as error:
            _log.error("The vote cannot be kept: %s", error)
            return self._answer(503, "The server cannot keep the vote; its log says why. Ask for a show of hands.")
        return self._answer()

    def _message(self) -> dict[str, Any]:
        # No page of another origin can send this header.
        if "X-Lrbm" not in self.request.headers or len(self.request.body) > _LONGEST_BODY:
            raise HTTPError(400)
        try:
            return dict(json.loads(self.request.body))
        except (ValueError, TypeError, RecursionError) as error:
            raise HTTPError(400) from error

    def _act(self, action: str, message: dict[str, Any]) -> None:
        if action not in ("start", "cast", *_MOVES):
            raise HTTPError(400)
        with self._box.opened() as contents:
            vote = contents.vote
            if action == "start":
                contents.vote = _new_vote(self._course(), _field(message, "lesson", str), _field(message, "step", str))
            elif not vote or (vote.id, vote.round) != (_field(message, "id", str), _field(message, "round", int)):
                raise LabError("That round is over.")
            elif action == "cast":
                vote.cast(_field(message, "ballot", str), _field(message, "choice", int))
            else:
                _MOVES[action](vote)

    def _answer(self, status: int = 200, refusal: str | None = None) -> None:
        vote = self._box.current()
        self.set_status(status)
        self.write({"vote": vote and vote.shown(), "refusal": refusal})
