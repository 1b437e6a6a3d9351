"""An interactive bash on a pseudo-terminal, and a user who types at it."""

import fcntl
import os
import re
import select
import struct
import termios

from harness import PATIENCE, assert_no_sanitizer_report, eventually

PROMPT = "outer> "
CTRL_C, CTRL_D, CTRL_Z, CTRL_BACKSLASH = "\x03", "\x04", "\x1a", "\x1c"


class Terminal:
    def __init__(self, box):
        self.fd, inner = os.openpty()
        self.name = os.ttyname(inner)
        self.transcript, self.seen = "", 0
        # Without echo, all that is read was printed by a program.
        settings = termios.tcgetattr(inner)
        settings[3] &= ~termios.ECHO
        termios.tcsetattr(inner, termios.TCSANOW, settings)
        self.shell = box.spawn(
            ["bash", "--norc", "--noediting", "-i", "-b"],
            env={"PS1": PROMPT, "HISTFILE": ""},
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            **dict.fromkeys(("stdin", "stdout", "stderr"), inner),
        )
        os.close(inner)
        self.expect(PROMPT)

    def press(self, keys):
        os.write(self.fd, keys.encode())

    def type(self, line):
        self.press(line + "\n")

    def expect(self, pattern):
        """Reads up to the next match, and returns it."""
        while not (match := re.compile(pattern).search(self.transcript, self.seen)):
            ready = select.select([self.fd], [], [], PATIENCE)[0]
            assert ready, f"no {pattern!r} after {self.transcript!r}"
            self.transcript += os.read(self.fd, 4096).decode(errors="replace").replace("\r", "")
        self.seen = match.end()
        return match

    def status(self):
        """Waits for the prompt, and returns the exit status of the last command."""
        self.expect(PROMPT)
        self.type("echo status=$?")
        return int(self.expect(rf"status=(\d+)\n[\s\S]*?{PROMPT}")[1])

    def resize(self, rows, columns):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HH4x", rows, columns))

    def await_job_in_foreground(self):
        eventually(lambda: os.tcgetpgrp(self.fd) != self.shell.pid, "a job has the terminal")

    def hang_up(self):
        if self.fd >= 0:
            os.close(self.fd)
        self.fd = -1

    def close(self):
        self.hang_up()
        self.shell.wait(PATIENCE)
        assert_no_sanitizer_report(self.transcript)
