"""stile finds the strongest level that a host allows, and with none it runs nothing."""

import socket

import pytest

from configuration import doctor, mount_for_stile, profile, project_file, trusting, user_file
from harness import DOCKER, OK, READ_ONLY, UBUNTU, WRITE, assert_refused, output, put
from levels import chooses_its_level

pytestmark = chooses_its_level

# What a host lacks, the level that is left, and a word for the cause.
HOSTS = {
    "docker": (DOCKER, "gate", "namespace"),
    "ubuntu": (UBUNTU, "gate", "mount"),
    "no-namespaces": (["namespaces"], "gate", "namespace"),
    "no-mount_setattr": (["mount_setattr"], "gate", "mount"),
    "no-landlock": (["landlock"], "walls", "Landlock"),
    "landlock-off-at-boot": (["landlock-at-boot"], "walls", "Landlock"),
    "listener-taken": (["listener"], "walls", "listener"),
}
hosts = pytest.mark.parametrize("lacks, level, cause", HOSTS.values(), ids=HOSTS)


def level_seen(box, *flags, **options):
    """Tells the level from what the command meets."""
    code = "os.path.lexists('.agents'), os.getppid()"
    placeholder, parent = box.value(code, *flags, **options)
    if parent != 1:
        return "gate"
    return "walls" if placeholder else "full"


def assert_confines(box):
    secret = put(box.home / ".ssh/key", "private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        acts = [
            "write('../sibling/file')",
            "os.chmod('../sibling/file', 0o600)",
            "write('.git/config', '', 'a')",
            "os.makedirs('.codex/new')",
            f"read('{secret}') or handle('absent')",
            f"import socket; socket.create_connection({server.getsockname()})",
        ]
        inside = box.session()
        assert inside.attempt("os.mkdir('new'); write('new/a'); os.rename('new/a', 'b')") == OK
        assert [act for act in acts if inside.attempt(act) == OK] == []
        assert inside.finish().stderr == ""
        assert box.attempt("\n".join(acts), "--yolo") == OK


@hosts
def test_poorer_host_gets_the_level_that_is_left(box, lacks, level, cause):
    box.lacks = lacks
    assert level_seen(box) == level
    assert not box.can_write(box.work / "file", READ_ONLY)
    assert_confines(box)


@hosts
def test_command_runs_once_and_keeps_its_input(box, lacks, level, cause):
    box.lacks = lacks
    result = box.sh("cat >> log; exit 3", input="once\n")
    assert (result.returncode, (box.work / "log").read_text()) == (3, "once\n")


@hosts
def test_forced_level_never_falls_back(box, lacks, level, cause):
    box.lacks = lacks
    for other in {"full", "gate", "walls"} - {level}:
        assert_refused(box.sh("echo ran", "--level", other), cause)
    assert level_seen(box, "--level", level) == level


@hosts
def test_doctor_names_the_level_the_cause_and_a_fix(box, lacks, level, cause):
    box.lacks = lacks
    check = doctor(box, env={"TMPDIR": box.tmp})["sandbox.platform"]
    assert check["status"] == "warning" and check["remediation"]
    assert check["summary"].startswith(f"at level {level}, a confined command")
    assert cause in check["summary"]
    assert any(detail.startswith(f"at level {level}: ") for detail in check["details"])
    assert not list(box.tmp.iterdir())


def test_doctor_names_the_modules_that_own_servers_need(box):
    box.lacks = DOCKER
    assert "_diag" not in doctor(box)["sandbox.platform"]["remediation"]
    box.lacks = [*DOCKER, "netlink"]
    check = doctor(box)["sandbox.platform"]
    assert check["status"] == "warning" and "its own TCP servers" in check["summary"]
    assert "modprobe -a tcp_diag unix_diag" in check["remediation"]
    assert any("user namespaces are unusable" in detail for detail in check["details"])


def test_masked_proc_leaves_the_gate(box):
    mount_for_stile(box, "--bind", "/dev/null", "/proc/uptime")
    assert level_seen(box) == "gate"
    assert "/proc" in doctor(box)["sandbox.platform"]["summary"]
    assert_confines(box)


@pytest.mark.parametrize("abi, level", [(0, "walls"), (1, "walls"), (2, "full"), (999, "full")])
def test_landlock_counts_from_abi_2(box, abi, level):
    box.env["STILE_TEST_LANDLOCK_ABI"] = abi
    assert level_seen(box) == level
    assert_confines(box)


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
@pytest.mark.parametrize(
    "lacks, words",
    [
        ([*DOCKER, "landlock"], ["namespace", "Landlock"]),
        ([*DOCKER, "listener"], ["namespace", "listener"]),
        ([*UBUNTU, "landlock-at-boot"], ["mount", "Landlock"]),
        (["namespaces", "working-landlock"], ["Landlock"]),
        (["seccomp"], ["seccomp"]),
    ],
    ids=lambda words: words[-1],
)
def test_host_with_neither_mechanism_runs_nothing(box, lacks, words, mode):
    box.lacks = lacks
    before = sorted(box.work.iterdir())
    assert_refused(box.sh("echo ran", mode), *words)
    assert sorted(box.work.iterdir()) == before
    assert output(box.sh("echo ran", "--yolo")) == "ran\n"


def test_stile_inside_stile_is_refused(box):
    assert_refused(box.run(box.argv(["echo", "ran"])))


def test_level_is_the_strongest_unless_a_flag_or_the_user_names_one(box):
    assert level_seen(box) == "full"
    user_file(box, 'level = "gate"\n', "stile.toml")
    assert level_seen(box) == "gate"
    assert level_seen(box, "-c", "level=walls") == "walls"
    assert level_seen(box, "--level", "full") == "full"


def test_project_cannot_choose_the_level(box):
    project_file(box.work, 'level = "gate"\n', "stile.toml")
    user_file(box, trusting(box.work))
    assert level_seen(box) == "full"
    assert "a project may not set it" in box.run(["true"]).stderr


def test_unknown_level_is_refused_with_the_choices(box):
    assert_refused(box.sh("echo ran", "--level", "wall"), "--level", "full", "gate", "walls")


def test_walls_without_landlock_refuse_a_profile_that_reads_only_some(box):
    user_file(box, profile('":minimal" = "read"\n":workspace_roots" = "write"', extends=None))
    assert output(box.sh("echo ran", "--level", "walls")) == "ran\n"
    box.lacks = ["landlock"]
    assert_refused(box.sh("echo ran"), "Landlock")
