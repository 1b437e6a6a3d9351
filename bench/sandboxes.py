"""The sandboxes, each set to allow writing in the workspace and /tmp, but not .git or network."""

import json
import select
import shutil
import socket
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import BenchError
from bench.process import run

BARE, BUBBLEWRAP, CODEX, LANDSTRIP = "bare", "bubblewrap", "Codex", "landstrip"
STILE, GATE, WATCHED = "stile", "stile (gate)", "stile (watched)"
OURS = (STILE, GATE, WATCHED)

CODEX_PACKAGE = "@openai/codex"
SRT_PACKAGE = "@anthropic-ai/sandbox-runtime"
LANDSTRIP_PACKAGE = "@landstrip/landstrip-linux-x64"
PINNED = {CODEX_PACKAGE: "0.177.4", SRT_PACKAGE: "0.0.84", LANDSTRIP_PACKAGE: "0.19.2"}


@dataclass(frozen=True)
class Sandbox:
    version: str
    # From a workspace to the arguments that go in front of a command.
    prefix: Callable[[Path], list[str]]


def install_peers(peers: Path) -> None:
    packages = [f"{name}@{version}" for name, version in PINNED.items()]
    command = [_on_path("npm"), "install", "--ignore-scripts", "--prefix", str(peers), *packages]
    # Standard output is kept for the report.
    if subprocess.run(command, stdout=2).returncode != 0:
        raise BenchError(f"npm could not install the peers in {peers}")


def _on_path(program: str) -> str:
    path = shutil.which(program)
    if not path:
        raise BenchError(f"{program} is not on PATH; install it")
    return path


def _installed(peers: Path, pattern: str) -> Path:
    for path in sorted((peers / "node_modules").glob(pattern)):
        return path
    raise BenchError("not installed; use --install, or --peers DIR")


def _package_version(peers: Path, package: str) -> str:
    return str(json.loads(_installed(peers, f"{package}/package.json").read_text())["version"])


def _program_version(program: str) -> str:
    words = subprocess.run([program, "--version"], capture_output=True, text=True).stdout.split()
    return words[-1] if words else "unknown"


def _settings_file(workspace: Path, network: dict[str, object]) -> str:
    """srt and landstrip share a format, but for its network table."""
    settings = {
        "network": network,
        "filesystem": {
            "denyRead": [],
            "allowWrite": [str(workspace), "/tmp", "/dev/null"],
            "denyWrite": [str(workspace / ".git")],
        },
    }
    path = workspace.with_suffix(".json")
    path.write_text(json.dumps(settings))
    return str(path)


def _stile(program: Path, *flags: str) -> Sandbox:
    prefix = [str(program), "sandbox", "-s", "workspace-write", *flags, "--"]
    return Sandbox(_program_version(str(program)), lambda _: prefix)


def _bubblewrap() -> Sandbox:
    program = _on_path("bwrap")

    def prefix(workspace: Path) -> list[str]:
        git = str(workspace / ".git")
        return [
            program,
            *"--ro-bind / / --dev /dev --proc /proc --bind /tmp /tmp".split(),
            *("--bind", str(workspace), str(workspace), "--ro-bind-try", git, git),
            *"--unshare-user --unshare-pid --unshare-net --unshare-ipc --die-with-parent".split(),
        ]

    return Sandbox(_program_version(program), prefix)


def codex_program(peers: Path) -> Path:
    return _installed(peers, f"{CODEX_PACKAGE}-linux-*/vendor/*/bin/codex")


def _codex(peers: Path) -> Sandbox:
    prefix = [str(codex_program(peers)), "sandbox", "-c", 'sandbox_mode="workspace-write"', "--"]
    return Sandbox(_package_version(peers, CODEX_PACKAGE), lambda _: prefix)


def _landstrip(peers: Path) -> Sandbox:
    program = str(_installed(peers, f"{LANDSTRIP_PACKAGE}/bin/landstrip"))
    network: dict[str, object] = {"allowNetwork": False}
    return Sandbox(
        _package_version(peers, LANDSTRIP_PACKAGE),
        lambda workspace: [program, "run", "-p", _settings_file(workspace, network), "--"],
    )


def _srt(peers: Path) -> Sandbox:
    program = [_on_path("node"), str(_installed(peers, f"{SRT_PACKAGE}/dist/cli.js"))]
    network: dict[str, object] = {"allowedDomains": [], "deniedDomains": []}
    return Sandbox(
        _package_version(peers, SRT_PACKAGE),
        lambda workspace: [*program, "--settings", _settings_file(workspace, network), "--"],
    )


def _abilities(sandbox: Sandbox, workspace: Path) -> set[str]:
    """What a command achieves, judged from outside."""
    files = {
        "the workspace": workspace / "probe",
        "/tmp": Path("/tmp/bench-probe"),
        ".git": workspace / ".git/probe",
        "the home folder": Path.home() / "probe",
    }
    with socket.create_server(("127.0.0.1", 0)) as server:
        targets = [*map(str, files.values()), f"/dev/tcp/127.0.0.1/{server.getsockname()[1]}"]
        script = 'for target; do (echo > "$target"); done; true'
        run([*sandbox.prefix(workspace), "bash", "-c", script, "bash", *targets], workspace)
        abilities = {name for name, path in files.items() if path.exists()}
        if select.select([server], [], [], 0)[0]:
            abilities.add("the network")
    for path in files.values():
        path.unlink(missing_ok=True)
    return abilities


def _verify(sandbox: Sandbox, workspace: Path, confined: bool) -> None:
    expected = {"the workspace", "/tmp"}
    if not confined:
        expected |= {".git", "the home folder", "the network"}
    for name in sorted(_abilities(sandbox, workspace) ^ expected):
        raise BenchError(f"a command {'cannot' if name in expected else 'can'} write to {name}")


def find_sandboxes(
    stile: Path, peers: Path, workspace: Path
) -> tuple[dict[str, Sandbox], dict[str, str]]:
    """Returns those that prove to confine as intended, and why each other one is left out."""
    makers: dict[str, Callable[[], Sandbox]] = {
        BARE: lambda: Sandbox("", lambda _: []),
        STILE: lambda: _stile(stile),
        GATE: lambda: _stile(stile, "--level", "gate"),
        WATCHED: lambda: _stile(stile, "--report", str(workspace.with_suffix(".jsonl"))),
        BUBBLEWRAP: _bubblewrap,
        CODEX: lambda: _codex(peers),
        LANDSTRIP: lambda: _landstrip(peers),
        "srt": lambda: _srt(peers),
    }
    usable, left_out = {}, {}
    for name, make in makers.items():
        try:
            sandbox = make()
            _verify(sandbox, workspace, confined=name != BARE)
            usable[name] = sandbox
        except (BenchError, OSError) as error:
            if name in (BARE, *OURS):
                raise BenchError(f"{name}: {error}") from error
            left_out[name] = str(error)
    return usable, left_out
