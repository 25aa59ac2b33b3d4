"""The guards, tried on a server that these tests start."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from duallyflat.errors import BadInput
from duallyflat.explorer.queries import read_query
from duallyflat.explorer.server import MOST_BYTES, Server
from duallyflat.explorer.workers import Workers
from tests.explorer.serving import exploring
from tests.support.painted import run

SLOW = {"topic": "dropout-network", "params": {"hidden": "12"}}
QUICK = {"topic": "half-plane"}


@pytest.fixture
def send(address):
    def request(path, body=None, headers=()):
        connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
        text = body if isinstance(body, str | None) else json.dumps(body)
        method = "GET" if body is None else "POST"
        connection.request(method, path, text, {"Content-Type": "application/json", **dict(headers)})
        with connection.getresponse() as response:
            return response.status, response.read()

    return request


def test_it_listens_on_loopback_and_names_a_busy_port():
    with Server(0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        result = run("explore", "--no-browser", "--port", server.server_port)
    assert result.exit_code == 2 and "give another --port" in result.output
    assert "did you mean 'pythagoras'" in run("explore", "pythagorus").output


def test_it_opens_the_browser_at_the_topic(tmp_path):
    script, opened = tmp_path / "browser.py", tmp_path / "opened"
    script.write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])")
    with exploring("Half_Plane", env=os.environ | {"BROWSER": f"{sys.executable} {script} %s"}) as printed:
        deadline = time.monotonic() + 20
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert opened.read_text() == printed and printed.endswith("/#half-plane")


@pytest.mark.parametrize(
    "header",
    [
        ("Host", "elsewhere.example"),
        ("Host", "127.0.0.1.elsewhere.example"),
        ("Origin", "http://elsewhere.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "cross-site"),
        ("Sec-Fetch-Site", "same-site"),
    ],
)
def test_other_hosts_and_origins_are_refused(send, header):
    assert [send("/")[0], send("/", headers=[header])[0]] == [200, 403]
    assert send("/picture", QUICK, [header])[0] == 403


def test_only_the_page_is_served(send):
    assert Path("pyproject.toml").exists()  # in the server's own folder
    for path in ("/pyproject.toml", "/../server.py", "/%2e%2e/server.py", f"/{Path(__file__)}", "/page/"):
        assert send(path)[0] == 404


def test_forms_and_long_requests_are_refused(send):
    assert send("/picture", QUICK, [("Content-Type", "text/plain")])[0] == 415
    for length in (MOST_BYTES + 1, -1, "many"):
        assert send("/picture", "", [("Content-Length", str(length))])[0] == 413


@pytest.mark.parametrize(
    "query, reason",
    [
        ("{", "not JSON"),
        ("[" * 20_000, "not JSON"),
        ({"topic": "plots.py:losses"}, "unknown topic"),
        (QUICK | {"font": "mine.ttf"}, "unknown key 'font'"),
        (QUICK | {"usetex": True}, "unknown key 'usetex'"),
        (QUICK | {"params": {"font": "mine.ttf"}}, "unknown parameter 'font'"),
        (QUICK | {"params": {"p": [0, 1]}}, "params cannot be"),
        (QUICK | {"format": "../pdf"}, "unknown format"),
        (QUICK | {"room": float("nan")}, "room cannot be"),
        (QUICK | {"drag": {"spot": "plane/P/0"}}, "drag cannot be"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_request_names_no_file_and_no_program(send, query, reason):
    assert reason in json.loads(send("/file", query)[1])["error"]


def test_a_formula_is_never_run(send, tmp_path):
    formula = f"x + open({str(tmp_path / 'ran')!r}, 'w').write('')"
    reply = json.loads(send("/picture", {"topic": "tangent-gap", "params": {"potential": formula}})[1])
    assert "cannot appear in a formula" in reply["error"] and not list(tmp_path.iterdir())


def test_a_slow_picture_holds_up_neither_another_page_nor_its_own(send):
    send("/picture", QUICK)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(send, "/picture", SLOW | {"page": "one"})
        time.sleep(0.3)
        assert b"<path" in send("/picture", QUICK | {"page": "two"})[1] and not slow.done()
        assert b"<path" in send("/picture", QUICK | {"page": "one"})[1]
        assert b"a newer request" in slow.result()[1]


def test_time_is_limited():
    workers = Workers(seconds=0.2)
    try:
        with pytest.raises(BadInput, match=r"more than 0\.2 s"):
            workers.ask("picture", read_query(json.dumps(SLOW).encode()))
        workers.seconds = 60
        assert b"<path" in workers.ask("picture", read_query(json.dumps(QUICK).encode()))
    finally:
        workers.close()
