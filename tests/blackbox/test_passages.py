"""--allow-socket and --allow-device: that one works, and its neighbour stays closed."""

import os
import shlex
import socket
import sys

import pytest

import levels
from configuration import system_file
from harness import OK, assert_refused, needs, output, put
from reports import Host, denials, reported


@pytest.fixture
def serve():
    """Listens on a path, as a service of the host's would."""
    servers = []

    def start(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        servers.append(socket.socket(socket.AF_UNIX))
        servers[-1].bind(str(path))
        servers[-1].listen(16)
        return path

    yield start
    for server in servers:
        server.close()


def connect(path):
    return f"import socket; socket.socket(socket.AF_UNIX).connect({str(path)!r})"


def python(code):
    return shlex.join([sys.executable, "-IS", "-c", code])


def answering(box, script, answers):
    """The script's output, when it is asked exactly once about each target."""
    host = Host(box, script, "--ask")
    left = {str(target): answer for target, answer in answers.items()}
    for event in iter(host.next, None):
        if event["event"] == "question":
            host.answer(event, left.pop(event["target"]))
    assert left == {}
    return output(host.process.finish())


def reaches(box, path, *flags):
    return box.attempt(connect(path), *flags) == OK


@pytest.mark.parametrize("place", ["sibling", "home/.gnupg", "home/.cache/tool", "work"])
def test_one_socket_is_opened(box, serve, landlock_abi, place):
    wanted, neighbour = (serve(box.root / place / name) for name in ("a.sock", "b.sock"))
    if levels.lacks_unix_sockets(box):
        return assert_refused(box.sh("true", "--allow-socket", wanted), "level walls", wanted)
    assert not reaches(box, wanted)
    assert reaches(box, wanted, "--allow-socket", wanted)
    assert not reaches(box, neighbour, "--allow-socket", wanted)


def test_another_socket_cannot_take_the_allowed_name(box, serve, landlock_abi):
    levels.skip_if_unavailable(box, "AF_UNIX")
    wanted, near, far = serve(box.tmp / "a"), serve(box.tmp / "b"), serve(box.sibling / "c")
    session = box.session("--allow-socket", wanted)
    assert session.attempt(connect(wanted)) == OK
    session.value(f"os.rename('{near}', '{wanted}')")
    assert session.attempt(connect(wanted)) != OK
    session.value(f"os.unlink('{wanted}'); os.symlink('{far}', '{wanted}')")
    assert session.attempt(connect(wanted)) != OK
    assert_refused(box.sh("true", "--allow-socket", wanted), "could have made", far)


def test_keys_and_own_symlinks(box, serve):
    levels.skip_if_unavailable(box, "AF_UNIX")
    wanted = serve(box.sibling / "a.sock")
    (box.home / "link").symlink_to(wanted)
    put(box.home / ".codex/stile.toml", 'allow_socket = ["~/link", "~/missing"]\n')
    assert reaches(box, box.home / "link")
    assert "allowed" in output(box.cli("check", "connect", wanted))
    assert f"socket   {wanted}" in output(box.cli("config", "explain"))


def test_unix_sockets_of_codex(box, serve):
    levels.skip_if_unavailable(box, "AF_UNIX")
    allowed, denied = serve(box.sibling / "a"), serve(box.sibling / "b")
    put(
        box.home / ".codex/config.toml",
        'default_permissions = "p"\n[permissions.p]\nextends = ":workspace"\n'
        "[permissions.p.network]\nenabled = true\n"
        f'unix_sockets = {{ "{allowed}" = "allow", "{denied}" = "deny" }}\n',
    )
    assert reaches(box, allowed) and not reaches(box, denied)
    assert not reaches(box, allowed, "-c", "permissions.p.network.enabled=false")
    assert_refused(box.sh("true", "--allow-socket", denied), "forbidden by", "config.toml")
    assert "--allow-socket" not in box.cli("check", "connect", denied).stdout


@levels.only_at("full")
@pytest.mark.parametrize(
    "flag, path, words",
    [
        ("--allow-socket", "missing", "No such file"),
        ("--allow-socket", "src", "not a socket"),
        ("--allow-device", "file", "name a device"),
        ("--allow-device", "/dev", "name a device"),
        ("--allow-device", "/dev/pts", "pseudo-terminal"),
    ],
)
def test_what_is_neither_is_refused(box, flag, path, words):
    assert_refused(box.sh("true", flag, path), flag, words)


@levels.sees_blocks
def test_the_remedy_for_a_socket_can_be_pasted_back(box, serve, landlock_abi):
    wanted, neighbour = serve(box.sibling / "docker.sock"), serve(box.sibling / "b")
    result, events = reported(box, python(connect(wanted)), "--explain=always")
    (denial,) = denials(events)
    assert denial["remedy"] == ["--allow-socket", str(wanted)]
    assert "take over this machine" in result.stderr
    assert reaches(box, wanted, *denial["remedy"])
    assert not reaches(box, neighbour, *denial["remedy"])


@levels.sees_blocks
def test_a_running_command_is_given_a_socket(box, serve, landlock_abi):
    wanted, neighbour = serve(box.tmp / "a"), serve(box.tmp / "b")
    acts = (f"{python(connect(path))} 2>/dev/null; echo $?" for path in (wanted, wanted, neighbour))
    assert answering(box, "; ".join(acts), {wanted: "yes", neighbour: "no"}) == "0\n0\n1\n"


@levels.only_at("full")
def test_a_managed_network_has_only_its_own_sockets(box, serve):
    listed, other = serve(box.sibling / "a"), serve(box.sibling / "b")
    text = f'[experimental_network]\nunix_sockets = {{ "{listed}" = "allow" }}\n'
    system_file(box, "requirements.toml", text)
    assert reaches(box, listed, "--allow-socket", listed)
    assert_refused(box.sh("true", "--allow-socket", other), "requirements.toml")
    assert "by your administrator" in box.cli("check", "connect", other).stdout


NODES = "nvidia0 nvidiactl nvidia-caps/cap1 kfd dri/renderD128 dri/card0 ttyUSB0 ttyUSB1".split()
TRY_EACH = f"cd /dev; for name in {' '.join(NODES)} serial/adapter; do "
TRY_EACH += "if (: <> $name) 2>/dev/null; then echo $name; fi; done"
MAKE_DEV = """
mkdir -p "$ROOT/dev"; mount -t tmpfs -o mode=755 dev "$ROOT/dev"; cd "$ROOT/dev"
mkdir pts shm dri nvidia-caps serial; ln -s ../ttyUSB0 serial/adapter
for pair in $STAND_INS; do touch ${pair%=*}; mount --bind ${pair#*=} ${pair%=*}; done
mount --rbind . /dev; cd "$WORK"; exec "$@"
"""


@pytest.fixture
def devices(box):
    """Gives stile a /dev in which each of NODES is a pseudo-terminal of the test's own."""
    terminals = [os.openpty() for _ in NODES]
    pairs = [f"{name}={os.ttyname(ends[1])}" for name, ends in zip(NODES, terminals)]
    box.env["STAND_INS"] = " ".join([*pairs, "null=/dev/null"])
    program = box.program()
    box.program = lambda: ["unshare", "-Urm", "sh", "-ec", MAKE_DEV, "sh", *program]
    yield
    for end in sum(terminals, ()):
        os.close(end)


@needs("unshare", "mount")
@pytest.mark.parametrize(
    "named, expected",
    [
        ("null", ""),
        ("ttyUSB1", "ttyUSB1"),
        ("serial/adapter", "ttyUSB0 serial/adapter"),
        ("nvidiactl", "nvidia0 nvidiactl nvidia-caps/cap1"),
        ("kfd", "kfd dri/renderD128"),
        ("dri", "dri/renderD128 dri/card0"),
    ],
)
def test_a_device_is_opened_with_its_group(box, devices, named, expected):
    assert output(box.sh(TRY_EACH, "--allow-device", f"/dev/{named}")).split() == expected.split()


@needs("unshare", "mount")
def test_a_device_from_a_key_takes_its_ioctls(box, devices):
    put(box.home / ".codex/stile.toml", 'allow_device = ["/dev/ttyUSB0", "/dev/missing"]\n')
    assert "speed" in output(box.sh("stty -F /dev/ttyUSB0"))
    assert box.cli("check", "write", "/dev/ttyUSB0").returncode == 0
    assert "--allow-device /dev/ttyUSB1" in box.cli("check", "read", "/dev/ttyUSB1").stdout


@needs("unshare", "mount")
@levels.sees_blocks
def test_the_remedy_for_a_device_can_be_pasted_back(box, devices):
    (denial,) = denials(reported(box, ": <> /dev/serial/adapter")[1])
    assert denial["remedy"] == ["--allow-device", "/dev/ttyUSB0"]
    assert output(box.sh(TRY_EACH, *denial["remedy"])).split() == ["ttyUSB0", "serial/adapter"]


@needs("unshare", "mount")
@levels.sees_blocks
def test_a_running_command_is_given_a_gpu(box, devices):
    script = "for name in nvidiactl nvidia0 kfd; do (exec <> /dev/$name; test -t 0); echo $?; done"
    answers = {"/dev/nvidiactl": "yes", "/dev/kfd": "no"}
    assert answering(box, f"set +e; {script}", answers) == "0\n0\n1\n"


@levels.sees_blocks
@pytest.mark.parametrize(
    "swap",
    [
        "ln -f other/s app/s",
        "mv other/s app/s",
        "mv app old; mv other app",
        "mv app old; mv other app; ln -s app other",
    ],
)
def test_a_run_cannot_put_another_socket_under_an_allowed_name(box, serve, swap):
    wanted, _ = serve(box.tmp / "app/s"), serve(box.tmp / "other/s")
    assert reaches(box, wanted, "--allow-socket", wanted)
    output(box.sh(f"cd $TMP_FOLDER; {swap}"))
    assert_refused(box.sh("true", "--allow-socket", wanted), "moved", box.tmp / "other/s")


@levels.sees_blocks
def test_a_server_may_make_its_socket_under_a_suffix(box, serve):
    wanted = serve(box.tmp / "control.x7Ka").rename(box.tmp / "control")
    assert reaches(box, wanted, "--allow-socket", wanted)
