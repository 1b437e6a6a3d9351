"""What libstile and mcp-server add to a start of stile: python3 -m bench.library [BUILD_FOLDER]"""

import ctypes
import json
import os
import random
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

REPEATS = 500
FLAGS = [b"-s", b"workspace-write"]
PROGRAM = b"/bin/true"


def _words(texts: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(texts) + 1))(*texts)


def _mcp_caller(build: Path) -> Callable[[], int]:
    """The server ends with this process."""
    line = [bytes(build / "stile"), b"mcp-server", *FLAGS]
    server = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=1 << 16)
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    }
    params = {"_meta": meta, "name": "run", "arguments": {"command": "true"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})

    def call() -> int:
        assert server.stdin and server.stdout
        os.write(server.stdin.fileno(), f"{request}\n".encode())
        return int(json.loads(server.stdout.readline())["result"]["isError"])

    return call


def _starters(build: Path) -> dict[str, Callable[[], int]]:
    """Each runs the program, and returns its status."""
    library = ctypes.CDLL(str(build / "libstile.so.0"))
    for maker in (library.stile_policy_load, library.stile_spawn, library.stile_loopback_new):
        maker.restype = ctypes.c_void_p
    policy = ctypes.c_void_p(library.stile_policy_load(None, _words(FLAGS)))
    shared = library.stile_loopback_new()
    argv = _words([PROGRAM])
    line = [bytes(build / "stile"), b"sandbox", b"--explain=never", *FLAGS, PROGRAM]
    environment = dict(os.environb)

    def spawn(loopback: int) -> int:
        layout = "NPPP3iIqP"  # of struct stile_command
        fields = (ctypes.addressof(argv), 0, 0, 0, 1, 2, 0, 0, loopback)
        command = struct.pack(layout, struct.calcsize(layout), *fields)
        process = ctypes.c_void_p(library.stile_spawn(policy, command))
        status: int = library.stile_wait(process) if process else -1
        library.stile_process_free(process)
        return status

    return {
        "stile sandbox": lambda: os.waitpid(os.posix_spawn(line[0], line, environment), 0)[1],
        "libstile": lambda: spawn(0),
        "libstile, with a shared loopback": lambda: spawn(shared),
        "mcp-server, run of true": _mcp_caller(build),
    }


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve()
    with tempfile.TemporaryDirectory(prefix="stile-bench-", dir="/var/tmp") as home:
        os.environ.clear()
        # Without SHELL, which clients pass on, bash would look the user up.
        os.environ.update(HOME=home, SHELL="/bin/bash")
        os.chdir(tempfile.mkdtemp(dir=home))
        starters = _starters(build)
        times: dict[str, list[float]] = {name: [] for name in starters}
        for _ in range(REPEATS):
            for name in random.sample(list(starters), len(starters)):
                start = time.perf_counter()
                if starters[name]():
                    sys.exit(f"{name} failed")
                times[name].append((time.perf_counter() - start) * 1000)
    plain = statistics.median(times["stile sandbox"])
    for name, samples in times.items():
        median = statistics.median(samples)
        print(f"{name}: {median:.2f} ms ({median - plain:+.2f})")


if __name__ == "__main__":
    main()
