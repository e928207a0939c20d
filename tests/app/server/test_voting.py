"""A room's votes, over HTTP. The two servers are what two processes behind one proxy are: they share a folder."""

import json
import secrets
from types import SimpleNamespace

import pytest
from tornado.httpclient import AsyncHTTPClient
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.testing import bind_unused_port
from tornado.web import Application

from lrbm.app.server import vote as vote_module
from lrbm.app.server.ballot_box import LAPSES_AFTER, BallotBox
from lrbm.app.server.courses import current_course
from lrbm.app.server.voting import Voting

PLACE = {"lesson": "gibbs", "step": "count-the-visits"}


class Client:
    def __init__(self, loop, folder, clock, needs_password=False):
        self.loop, self.clock, self.box = loop, clock, BallotBox(folder, lambda: clock.now)
        socket, self.port = bind_unused_port()
        options = {"box": self.box, "course": lambda: current_course(None), "needs_password": needs_password}
        self.server = HTTPServer(Application([("/votes", Voting, options)], cookie_secret="test"))
        loop.run_sync(lambda: self.server.add_socket(socket))

    def fetch(self, **request):
        url = f"http://127.0.0.1:{self.port}/votes"
        return self.loop.run_sync(lambda: AsyncHTTPClient().fetch(url, raise_error=False, **request))

    def shown(self):
        self.clock.now += 1
        return json.loads(self.fetch().body)["vote"]

    def post(self, action, vote=None, **fields):
        about = {name: vote[name] for name in ("id", "round")} if vote else {}
        body = json.dumps({"action": action, **about, **fields})
        return self.fetch(method="POST", body=body, headers={"X-Lrbm": "1"})

    def lecture(self, action):
        reply = self.post(action, self.shown(), key=self.box.key, **PLACE)
        assert reply.code == 200, reply.body
        return json.loads(reply.body)["vote"]

    def cast(self, vote, choice, ballot=None):
        return self.post("cast", vote, choice=choice, ballot=ballot or secrets.token_hex(16))


@pytest.fixture
def new_room(tmp_path):
    loop, clock, rooms = IOLoop(make_current=False), SimpleNamespace(now=1000.0), []

    def make(folder=tmp_path / "votes", **options):
        rooms.append(Client(loop, folder, clock, **options))
        return rooms[-1]

    yield make
    for each in rooms:
        each.server.stop()
    loop.close(all_fds=True)


@pytest.fixture
def room(new_room):
    return new_room()


def test_a_hall_votes_through_two_processes_and_nobody_has_the_split_before_it_is_revealed(new_room, tmp_path):
    one, two = new_room(), new_room()
    ballots = [secrets.token_hex(16) for _ in range(300)]
    with one.box.sharing_key(one.port):
        vote = json.loads(two.post("start", key=one.box.key.upper().replace("-", " "), **PLACE).body)["vote"]
    assert two.post("unlock", key=one.box.key).code == 422  # that process has stopped
    for at, ballot in enumerate(ballots):
        reply = (one, two)[at % 2].cast(vote, at // 200, ballot)
    two.cast(vote, 2, ballots[0])  # a change of mind
    waiting = PLACE | {"id": vote["id"], "phase": "open", "round": 1, "answered": 300, "splits": []}
    assert json.loads(reply.body)["vote"] == one.shown() == two.shown() == waiting
    assert list(json.loads((tmp_path / "votes/vote.json").read_text())["vote"]["ballots"]) == sorted(ballots)

    second = one.lecture("again")
    assert (second["round"], second["answered"], second["splits"]) == (2, 0, [])
    assert one.cast(vote, 1).code == 409  # it was meant for the first round
    two.cast(second, 1, ballots[0])
    before, after = two.lecture("reveal")["splits"]
    assert (before[:3], after[:3], one.shown()["phase"]) == ([199, 100, 1], [0, 1, 0], "ended")
    kept = "".join(path.read_text() for path in (tmp_path / "votes").iterdir())
    assert not any(secret in kept for secret in (*ballots, one.box.key, "127.0.0.1"))


def test_a_revealed_round_is_closed_and_does_not_reveal_the_next(room):
    room.cast(vote := room.lecture("start"), 0)
    first = room.lecture("reveal")
    assert (first["phase"], first["answered"], room.cast(vote, 1).code) == ("closed", 1, 409)
    room.cast(room.lecture("again"), 1)
    assert room.lecture("end")["splits"] == first["splits"]
    assert room.post("again", room.shown(), key=room.box.key).code == 409
    assert len(room.lecture("reveal")["splits"]) == 2
    anew = room.lecture("start")
    assert (anew["round"], anew["answered"], anew["splits"], room.cast(vote, 0).code) == (1, 0, [], 409)


@pytest.mark.parametrize("action", ["start", "reveal", "again", "end", "unlock"])
def test_only_the_key_runs_a_vote(room, action):
    room.cast(room.lecture("start"), 0)
    vote = room.shown()
    assert [room.post(action, vote, key=key, **PLACE).code for key in ("", "ü", "abcd", None)] == [422, 422, 422, 400]
    assert room.shown() == vote


def test_bad_requests_change_nothing(room, new_room, monkeypatch):
    monkeypatch.setattr(vote_module, "MOST_BALLOTS", 2)
    vote = room.lecture("start")
    assert [room.cast(vote, choice).code for choice in (-1, 26, True, "0", 0.5)] == [409, 409, 400, 400, 400]
    assert room.cast(vote, 0, "Student 017").code == 409
    for body in ("", "[1]", "null", "{", "[" * 1999, " " * 3000):
        assert room.fetch(method="POST", body=body, headers={"X-Lrbm": "1"}).code == 400
    assert room.post("start", key=room.box.key, lesson="gibbs", step="none").code == 409
    assert room.fetch(method="POST", body=json.dumps({"action": "start", "key": room.box.key} | PLACE)).code == 400
    assert room.shown() == vote
    assert [room.cast(vote, 0, 32 * name).code for name in "abca"] == [200, 200, 409, 200]
    locked = new_room(needs_password=True)
    assert (locked.fetch().code, locked.cast(vote, 0).code) == (403, 403)


def test_a_forgotten_or_damaged_vote_holds_nobody_back(room, new_room, tmp_path):
    room.lecture("start")
    room.clock.now += LAPSES_AFTER - 5
    assert room.shown()
    room.clock.now += 5
    assert room.shown() is None
    assert not (tmp_path / "votes/vote.json").exists()
    (tmp_path / "votes/vote.json").write_text('{"at": ')
    assert room.shown() is None
    assert room.lecture("start")["phase"] == "open"

    (tmp_path / "file").touch()
    diskless = new_room(tmp_path / "file" / "votes")
    with diskless.box.sharing_key(1):
        assert b"show of hands" in diskless.post("start", key=diskless.box.key, **PLACE).body
