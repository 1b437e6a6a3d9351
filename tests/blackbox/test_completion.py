"""stile completion, in the shells themselves."""

import fcntl
import os
import select
import termios

import pytest

from agent import at_one_level
from harness import BUILD, PATIENCE, needs, output, put

pytestmark = at_one_level

# What is typed before the tab, and the line after it.
LINES = [
    ("san", "sandbox"),
    ("-s read-only san", "-s read-only sandbox"),
    ("conf", "config"),
    ("config ex", "config explain"),
    ("mcp rem", "mcp remove"),
    ("sandbox --allow-g", "sandbox --allow-git"),
    ("sandbox --eph", "sandbox --eph"),
    ("exec --eph", "exec --ephemeral"),
    ("sandbox -s wor", "sandbox -s workspace-write"),
    ("sandbox --level=wa", "sandbox --level=walls"),
    ("sandbox -c a=b --ti", "sandbox -c a=b --timeout"),
    ("sandbox --add-dir sr", "sandbox --add-dir src"),
    ("sandbox --add-dir=sr", "sandbox --add-dir=src"),
    ("check wr", "check write"),
    ("check write fil", "check write file"),
    ("completion z", "completion zsh"),
    ("sandbox -c a=b -- a-rare-pr", "sandbox -c a=b -- a-rare-program"),
    ("sandbox a-rare-program fil", "sandbox a-rare-program file"),
    ("sandbox a-rare-program --allow-g", "sandbox a-rare-program --allow-g"),
]
BASH = "source <(stile completion bash)"
SHELLS = {
    "bash": ("bash --norc", BASH),
    "bash-completion": ("bash --norc", f". /usr/share/bash-completion/bash_completion; {BASH}"),
    "zsh": ("zsh -f", "autoload compinit; compinit -u -D; source <(stile completion zsh)"),
    "zsh-autoload": (
        "zsh -f",
        "stile completion zsh >$ROOT/_stile; fpath+=($ROOT); autoload compinit; compinit -u -D",
    ),
}


@pytest.fixture(autouse=True)
def programs(box):
    folder = box.root / "bin"
    put(folder / "a-rare-program", "").chmod(0o755)
    (folder / "stile").symlink_to(BUILD / "stile")
    box.env["PATH"] = f"{folder}:/usr/bin:/bin"


@pytest.mark.parametrize(
    "name", [pytest.param(s, marks=needs(SHELLS[s][0].split()[0])) for s in SHELLS]
)
def test_a_tab_completes_the_line(box, name):
    shell, setup = SHELLS[name]
    if name == "bash-completion" and not os.path.exists(
        "/usr/share/bash-completion/bash_completion"
    ):
        pytest.skip("needs bash-completion")
    outer, inner = os.openpty()
    box.spawn(
        shell.split(),
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        **dict.fromkeys(("stdin", "stdout", "stderr"), inner),
    )

    def enter(keys):
        os.write(outer, f'{keys}; echo "<$((6 * 7))>"\n'.encode())
        shown = b""
        while b"<42>" not in shown:
            assert select.select([outer], [], [], PATIENCE)[0], shown
            shown += os.read(outer, 4096)

    enter(setup)
    lines = box.root / "lines"
    for typed, _ in LINES:
        enter(f"stile {typed}\t\x01echo >>{lines} \x05")
    completed = [line.rstrip("/") for line in lines.read_text().splitlines()]
    os.close(outer)
    os.close(inner)
    assert completed == [f"stile {line}" for _, line in LINES]


@needs("fish")
def test_fish(box):
    script = 'stile completion fish | source; for l in $argv; echo (complete -C "stile $l")[1]; end'
    result = box.execute(["fish", "-c", script, "--", *(typed for typed, _ in LINES)])
    for (typed, line), offer in zip(LINES, output(result).splitlines(), strict=True):
        assert offer.split("\t")[0].rstrip("/") == ("" if typed == line else line.split()[-1])


def test_an_unknown_shell_is_refused(box):
    result = box.cli("completion", "csh")
    assert (result.returncode, result.stdout) == (1, "") and "bash, zsh or fish" in result.stderr
