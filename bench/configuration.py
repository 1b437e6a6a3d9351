"""What a configuration file adds to start-up: python3 -m bench.configuration [STILE]"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 500
PROJECT = '[projects."/home/user/code/project-{0}"]\ntrust_level = "trusted"\n\n'
SERVER = """\
# The server of project {0}
[mcp_servers.server-{0}]
command = "npx"
args = ["-y", "@scope/server-{0}"]
startup_timeout_sec = 20
env = {{ LOG_LEVEL = "info" }}

"""
FILES = {
    "no file": None,
    "200 lines": "".join((SERVER + PROJECT).format(number) for number in range(20)),
    "5,000 projects": "".join(PROJECT.format(number) for number in range(5000)),
}


def _start_up_ms(stile: Path, home: Path) -> float:
    argv = [str(stile), "sandbox", "-s", "workspace-write", "/bin/true"]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(stile, argv, {"HOME": str(home)}), 0)
    if status:
        sys.exit("stile failed")
    return (time.perf_counter() - start) * 1000


def main() -> None:
    stile = Path(sys.argv[1] if len(sys.argv) > 1 else "build/stile").resolve()
    with tempfile.TemporaryDirectory(prefix="stile-bench-", dir="/var/tmp") as scratch:
        homes = {name: Path(scratch, str(number)) for number, name in enumerate(FILES)}
        for name, text in FILES.items():
            (homes[name] / ".codex").mkdir(parents=True)
            if text:
                (homes[name] / ".codex/config.toml").write_text(text)
        os.chdir(tempfile.mkdtemp(dir=scratch))
        # Each run is paired with the one without a file just before it, to cancel out drift.
        for name in list(FILES)[1:]:
            pairs = [
                (_start_up_ms(stile, homes["no file"]), _start_up_ms(stile, homes[name]))
                for _ in range(REPEATS)
            ]
            added = statistics.median(loaded - plain for plain, loaded in pairs)
            print(f"{name}: {added:+.2f} ms")


if __name__ == "__main__":
    main()
