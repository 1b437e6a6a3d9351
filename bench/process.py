"""Runs one command and measures its time, or the memory of the sandbox around it."""

import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from bench import BenchError

TIMEOUT_SECONDS = 120


def _failure(what: str, log: IO[bytes]) -> BenchError:
    log.seek(0)
    last_words = " ".join(log.read().decode(errors="replace").split())[-300:]
    return BenchError(f"{what}: {last_words}" if last_words else what)


def _is_ready(descriptor: int) -> bool:
    return bool(select.select([descriptor], [], [], TIMEOUT_SECONDS)[0])


def run(command: Sequence[str | Path], folder: Path) -> float:
    """Returns the milliseconds from start to exit, and raises unless the command succeeds."""
    os.chdir(folder)
    environment = dict(os.environb)
    with tempfile.TemporaryFile() as log:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
            (os.POSIX_SPAWN_DUP2, log.fileno(), 2),
        ]
        # The subprocess module would add its own work to a time of a millisecond or two.
        start = time.perf_counter()
        pid = os.posix_spawnp(command[0], tuple(command), environment, file_actions=streams)
        exited = os.pidfd_open(pid)
        try:
            in_time = _is_ready(exited)
            elapsed = time.perf_counter() - start
        finally:
            os.close(exited)
            os.kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if not in_time or status != 0:
            raise _failure(f"exit status {status}" if in_time else "timed out", log)
    return elapsed * 1000


def process_tree(root: int) -> list[dict[str, str]]:
    """The /proc status of `root` and of its descendants."""
    statuses = []
    for path in Path("/proc").glob("[0-9]*/status"):
        try:
            lines = path.read_text(errors="replace").splitlines()
        except OSError:
            continue
        statuses.append({key: rest.strip() for key, _, rest in (x.partition(":") for x in lines)})
    tree = [status for status in statuses if status["Pid"] == str(root)]
    for parent in tree:
        tree.extend(status for status in statuses if status["PPid"] == parent["Pid"])
    return tree


def resident_memory(prefix: Sequence[str], work: str, folder: Path) -> list[tuple[str, float]]:
    """The name and resident megabytes of each sandbox process, once the shell line `work` ran."""
    command = [*prefix, "sh", "-c", f"{work} && echo ready && exec cat"]
    with tempfile.TemporaryFile() as log, subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, bufsize=0
    ) as process:
        assert process.stdin and process.stdout
        # cat's echo shows that the shell, which is not the sandbox's, has been replaced.
        for reply in (b"ready\n", b"echo\n"):
            if not _is_ready(process.stdout.fileno()) or process.stdout.readline() != reply:
                process.kill()
                raise _failure("the command did not start", log)
            process.stdin.write(b"echo\n" if reply == b"ready\n" else b"")
        tree = process_tree(process.pid)
        process.communicate(timeout=TIMEOUT_SECONDS)
    return [
        (status["Name"], int(status["VmRSS"].split()[0]) / 1024)
        for status in tree
        if status["Name"] != "cat" and "VmRSS" in status
    ]
