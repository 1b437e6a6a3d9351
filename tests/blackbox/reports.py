"""Ways to hear what stile says about blocks: the report, and the control socket."""

import json
import socket

from harness import PATIENCE


def read_report(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def reported(box, script, *flags, **options):
    """Runs the script, and returns its result and the report's events."""
    report = box.root / "report"
    result = box.sh(script, "--report", report, *flags, **options)
    return result, read_report(report)


def denials(events):
    return [event for event in events if event["event"] == "denied" and not event.get("noise")]


class Host:
    """The other end of --control, for one script."""

    def __init__(self, box, script, *flags):
        self.socket, inner = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.settimeout(PATIENCE)
        with inner:
            self.fd = inner.fileno()
            self.process = box.start(script, f"--control={self.fd}", *flags, pass_fds=[self.fd])

    def next(self):
        """The next event that is not noise, or None at the end."""
        while packet := self.socket.recv(1 << 20):
            if not (event := json.loads(packet)).get("noise"):
                return event
        return None

    def answer(self, question, answer):
        self.socket.send(json.dumps({"question": question["question"], "answer": answer}).encode())

    def rest(self):
        return list(iter(self.next, None))
