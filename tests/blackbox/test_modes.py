"""What each mode may write, and which mode applies when none is given."""

import os

import pytest

from harness import OK, READ_ONLY, REFUSED, WRITE, output, put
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


def test_default_inside_dot_git_is_read_only(box):
    assert not box.can_write(box.work / ".git/config", cwd=box.work / ".git")
    assert box.can_write(box.work / ".git/config", WRITE, cwd=box.work / ".git")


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


def test_missing_tmpdir_does_not_stop_the_run(box):
    assert box.can_write(box.work / "new", env={"TMPDIR": box.root / "absent"})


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
