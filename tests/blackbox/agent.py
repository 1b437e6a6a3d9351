"""Ways to run the agent against mock_model.py."""

import contextlib
import fcntl
import json
import os
import termios
import threading

import pytest

from configuration import user_file
from harness import FORCED_LEVEL, PATIENCE, assert_no_sanitizer_report
from mock_model import Model
from terminal import Terminal

KEY = "mock-key-4711"

at_one_level = pytest.mark.skipif(
    FORCED_LEVEL not in (None, "full"), reason="does not depend on the level"
)
on_both_wires = pytest.mark.parametrize("model", ["responses", "chat"], indirect=True)


def provider_file(box, url, wire="responses", more=""):
    box.env["MOCK_CREDENTIAL"] = KEY
    table = f'name = "Mock"\nbase_url = "{url}"\nwire_api = "{wire}"\nenv_key = "MOCK_CREDENTIAL"'
    text = f'model = "m1"\nmodel_provider = "mock"\n[model_providers.mock]\n{table}\n{more}'
    user_file(box, text, "stile.toml")


@contextlib.contextmanager
def serving(box, wire):
    with Model() as model:
        model.wire = wire
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        provider_file(box, model.url, wire)
        yield model
        model.shutdown()
    assert model.faults == []


def events(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def items(result, kind):
    completed = (event["item"] for event in events(result) if event["type"] == "item.completed")
    return [item for item in completed if item["type"] == kind]


def saved(box):
    (path,) = (box.state / "conversations").glob("*.jsonl")
    return path


class Talk(Terminal):
    """The agent itself on a pseudo-terminal."""

    def __init__(self, box, *arguments, **options):
        self.fd, inner = os.openpty()
        self.transcript, self.seen = "", 0
        self.resize(40, 200)
        self.process = box.spawn(
            [*box.program(), *arguments],
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **dict.fromkeys(("stdin", "stdout", "stderr"), inner),
            **options,
        )
        os.close(inner)

    def await_prompt(self):
        return self.expect(r"\n\n(\x1b\[\?2004h)?> \Z")

    def enter(self, line):
        """Types at the next prompt."""
        self.await_prompt()
        self.type(line)

    def answer(self, line, label="Answer: "):
        """Returns what was shown since the last match."""
        start = self.seen
        self.expect(label)
        self.type(line)
        return self.transcript[start:]

    def end(self):
        """Reads the rest, and returns the exit status."""
        with contextlib.suppress(OSError):
            self.expect(r"(?!)")
        assert_no_sanitizer_report(self.transcript)
        self.hang_up()
        return self.process.wait(PATIENCE)

    def quit(self):
        self.enter("/quit")
        assert self.end() == 0, self.transcript
