"""What each mode may write, and which mode applies when none is given."""

import os

import pytest

from configuration import accounts, can_read, variables
from harness import OK, READ_ONLY, REFUSED, WRITE, assert_refused, output, put
from levels import is_scratch, own_proc_and_dev

FULL_ACCESS = "--sandbox=danger-full-access"


def writable(box, *flags, **options):
    places = {"work": box.work, "tmp": box.tmp, "sibling": box.sibling, "home": box.home}
    return {name for name, path in places.items() if box.can_write(path / "new", *flags, **options)}


@pytest.mark.parametrize(
    "mode, expected",
    [
        (READ_ONLY, set()),
        (WRITE, {"work", "tmp"}),
        (FULL_ACCESS, {"work", "tmp", "sibling", "home"}),
    ],
)
def test_mode_decides_what_is_writable(box, landlock_abi, mode, expected):
    assert writable(box, mode) == expected


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE, FULL_ACCESS])
def test_every_mode_reads_the_host(box, mode):
    put(box.tmp / "file")
    assert output(box.sh("cat file $SIBLING/file $TMP_FOLDER/file", mode)) == "original\n" * 3


def test_descendants_inherit_the_boundary(box):
    script = """setsid -w env -i sh -c 'sh -c "echo x > new; echo x > ../sibling/new"'"""
    assert box.sh(script).returncode != 0
    assert (box.work / "new").exists() and not (box.sibling / "new").exists()


def test_nested_stile_cannot_widen_the_boundary(box):
    target = box.sibling / "new"
    for flags in (["--yolo"], ["--add-dir", box.sibling]):
        nested = box.argv(["touch", target], *flags)
        assert box.run(nested).returncode != 0
        assert not target.exists()
    output(box.execute(nested))
    assert target.exists()


def test_default_in_a_work_tree_is_workspace_write(box):
    assert writable(box) == {"work", "tmp"}


def test_default_in_a_subfolder_writes_only_that_subfolder(box):
    assert box.can_write(box.work / "src/new", cwd=box.work / "src")
    assert not box.can_write(box.work / "new", cwd=box.work / "src")


def test_default_outside_a_work_tree_is_read_only(box):
    assert writable(box, cwd=box.sibling) == set()
    assert writable(box, WRITE, cwd=box.sibling) == {"sibling", "tmp"}


@pytest.mark.parametrize("place", ["home", "root"])
def test_default_at_or_above_home_is_read_only_even_in_a_work_tree(box, place):
    folder = getattr(box, place)
    box.host("git init -q", cwd=folder)
    assert not box.can_write(folder / "new", cwd=folder)
    assert box.can_write(folder / "new", WRITE, cwd=folder)


@pytest.mark.parametrize("name", [".git", ".codex", ".agents/skills", ".aws", "src/.codex"])
def test_default_inside_a_protected_name_is_read_only(box, name):
    file = put(box.work / name / "note")
    assert not box.can_write(file, cwd=file.parent)
    assert box.can_write(file, WRITE, cwd=file.parent)


def test_default_inside_stiles_home_is_read_only_under_any_name(box):
    (box.home / ".codex").symlink_to(box.work / "src")
    assert not box.can_write(box.work / "src/code", cwd=box.work / "src")
    assert box.can_write(box.work / "src/code", WRITE, cwd=box.work / "src")


def test_default_in_a_work_tree_of_its_own_below_a_protected_name_is_workspace_write(box):
    folder = box.home / ".codex/worktrees/one"
    box.host(f"git worktree add -q {folder}")
    assert box.can_write(folder / "file", cwd=folder)


def test_read_only_has_private_scratch(box, landlock_abi):
    script = 'cd "$(mktemp -d)"; mkdir a; echo kept > a/b; mv a/b c; cat c; echo $TMPDIR; pwd'
    content, tmpdir, folder = output(box.sh(script, READ_ONLY, env={"TMPDIR": box.tmp})).split()
    assert content == "kept" and is_scratch(tmpdir)
    assert tmpdir == "/dev/shm" or not os.path.exists(tmpdir)
    assert box.attempt(f"os.stat({folder!r})", "--yolo") == "ENOENT"
    assert not list(box.tmp.iterdir())


@own_proc_and_dev
def test_shared_memory_is_private_to_each_run(box):
    first = box.walled_session()
    first.value("write('/dev/shm/block')")
    assert first.value("os.listdir('/dev/shm')") == ["block"]
    assert box.value("os.listdir('/dev/shm')") == []


def test_tmpdir_is_writable_unless_excluded(box):
    env = {"TMPDIR": box.sibling}
    assert writable(box, env=env) == {"work", "tmp", "sibling"}
    excluded = "sandbox_workspace_write.exclude_tmpdir_env_var=true"
    assert writable(box, "-c", excluded, env=env) == {"work", "tmp"}


@pytest.mark.parametrize(
    "name", ["/", "/dev/shm/", "{root}", "{home}", "{root}/link", "{tmp}/absent", "{work}/file"]
)
def test_unfit_tmpdir_is_replaced_by_the_scratch_folder(box, name):
    (box.root / "link").symlink_to(box.home)
    env = {"TMPDIR": name.format(**vars(box))}
    assert writable(box, env=env) == {"work", "tmp"}
    assert is_scratch(variables(box, env=env)["TMPDIR"])
    assert variables(box, env={"TMPDIR": box.sibling})["TMPDIR"] == str(box.sibling)


def test_slash_tmp_can_be_excluded(box):
    assert writable(box, "-c", "sandbox_workspace_write.exclude_slash_tmp=true") == {"work"}


def test_workspace_table_does_not_widen_read_only(box):
    roots = f'sandbox_workspace_write.writable_roots=["{box.sibling}"]'
    assert writable(box, READ_ONLY, "-c", roots) == set()
    assert writable(box, WRITE, "-c", roots) == {"work", "tmp", "sibling"}


def test_added_folder_does_not_widen_read_only(box):
    box.sh("echo x > $SIBLING/new", READ_ONLY, "--add-dir", box.sibling)
    assert not (box.sibling / "new").exists()
    assert box.can_write(box.sibling / "new", WRITE, "--add-dir", box.sibling)


@pytest.mark.parametrize("name", ["absent", "file"])
def test_added_folder_must_be_one_in_every_mode(box, name):
    results = [box.run(["echo"], mode, "--add-dir", box.work / name) for mode in (READ_ONLY, WRITE)]
    assert_refused(results[0], name)
    assert results[0].stderr == results[1].stderr


def test_root_does_not_cover_a_neighbour_that_shares_its_prefix(box):
    neighbour = put(box.root / "work-other/file")
    assert box.attempt(f"write('{neighbour}')") in REFUSED
    assert box.attempt(f"write('{neighbour}')", "--add-dir", neighbour.parent) == OK


@pytest.mark.parametrize(
    "flag", [FULL_ACCESS, "--yolo", "--dangerously-bypass-approvals-and-sandbox"]
)
def test_full_access_warns_in_one_line(box, flag):
    result = box.sh("echo x > .git/new; echo x > $SIBLING/new; echo done", flag)
    assert output(result) == "done\n"
    assert result.stderr.startswith("stile: ") and result.stderr.count("\n") == 1


@pytest.mark.parametrize("mode", [READ_ONLY, WRITE])
def test_confined_run_prints_nothing_of_its_own(box, mode):
    result = box.run(["true"], mode)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("home", [None, "/nonexistent"])
def test_runs_without_a_home_folder(box, home):
    # The state folder would otherwise be that of the real account.
    env = {"HOME": home, "XDG_STATE_HOME": box.root / "state"}
    assert writable(box, env=env) == {"work", "tmp"}


def test_confined_run_needs_to_know_of_a_home_folder(box):
    accounts(box, other=(os.getuid() + 1, box.sibling))
    env = {"HOME": None}
    assert_refused(box.run(["echo", "ran"], env=env), "set HOME")
    assert "set HOME" in box.cli("doctor", env=env).stdout
    assert output(box.run(["echo", "ran"])) == "ran\n"
    assert output(box.run(["echo", "ran"], "--yolo", env=env)) == "ran\n"
    accounts(box, me=(os.getuid(), box.home))
    assert not can_read(box, put(box.home / ".ssh/key"), env=env)


@pytest.mark.parametrize("listed", [True, False])
def test_secrets_of_the_caller_of_sudo_are_hidden(box, listed):
    key = put(box.sibling / ".ssh/key")
    accounts(box, me=(os.getuid(), box.home), caller=(os.getuid() + 1, box.sibling))
    env = {"SUDO_USER": "caller"} if listed else {"SUDO_USER": "far", "SUDO_HOME": box.sibling}
    assert can_read(box, key) and not can_read(box, key, env=env)
    assert can_read(box, key, "--allow-read", key, env=env)
