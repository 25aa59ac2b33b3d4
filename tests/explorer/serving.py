"""The explorer as a user starts it, and its answers without a server."""

import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

from duallyflat.explorer.answers import answer
from duallyflat.explorer.queries import read_query
from tests.support.painted import run


@contextmanager
def exploring(*arguments, **options):
    """The address that it prints. Ctrl-C must end it and all its workers, and it may print nothing else."""
    command = [sys.executable, "-m", "duallyflat", "explore", "--port", "0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=30)[1]  # this waits for every process that shares the pipe
    assert (process.returncode, said) == (0, "")


def asked(route, topic, params=None, **rest):
    body = json.dumps({"topic": topic, "params": params or {}, **rest}).encode()
    return json.loads(answer(route, read_query(body)))


def data_of(topic, params):
    """What `duallyflat data` prints."""
    settings = [word for key, text in params.items() for word in ("-s", f"{key}={text}")]
    return json.loads(run("data", topic, *settings).stdout)


def read(text):
    return [float(number) for number in re.split("[,;]", text)]
