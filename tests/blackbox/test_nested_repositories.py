"""The user's own repositories inside a root are protected, and those of commands are not."""

import os

import pytest

from harness import MOVE_REFUSED, OK, assert_refused, eventually, output, put, snapshot
from levels import not_at

NEW = "git init -q inner; git -C inner commit -q --allow-empty -m one"
# Set-up on the host, and the file that is then protected.
LAYOUTS = {
    "hook": (NEW, "inner/.git/hooks/pre-commit"),
    "config": (NEW, "inner/.git/config"),
    "commondir": (NEW, "inner/.git/commondir"),
    "hidden-folder": ("git init -q .inner", ".inner/.git/config"),
    "deep": ("git init -q third/party/inner", "third/party/inner/.git/config"),
    "inside-another": (f"{NEW}; git init -q inner/more", "inner/more/.git/config"),
    "hooks-path": (
        f"{NEW}; mkdir inner/hooks; git -C inner config core.hooksPath hooks",
        "inner/hooks/pre-commit",
    ),
    "include": (f"{NEW}; git -C inner config include.path ../../file2; touch file2", "file2"),
    "pointer": ("git init -q --separate-git-dir src/store inner", "inner/.git"),
    "pointer-target": ("git init -q --separate-git-dir src/store inner", "src/store/config"),
    "foreign-worktree": (
        "git clone -q . $SIBLING/other; git -C $SIBLING/other worktree add -q $WORK/inner",
        "inner/.git",
    ),
    "bare": ("git init -q --bare remote.git", "remote.git/hooks/post-receive"),
}
# What a command does to make one at `made`.
MAKINGS = {
    "init": "git init -q made",
    "clone": "git clone -q . made",
    "copy": "cp -r $SIBLING/other made",
    "moved-up": "git init -q a/b/c/d/made; mv a/b/c/d/made .",
    "from-tmp": "git init -q $TMP_FOLDER/made; mv $TMP_FOLDER/made .",
    "separate-folder": "git init -q --separate-git-dir src/store made",
    "worktree": "git clone -q . first; git -C first worktree add -q ../made",
}
CHANGE_AND_DELETE = "git -C made config demo.key x; mv made moved; rm -rf moved"
names_the_maker = not_at("walls", "a repository counts as the command's if it is born in the run")
searches_deeper = not_at("walls", "there is no search during the run")


def crowd(folder, count):
    for number in range(count):
        (folder / f"folder-with-a-long-name-{number}/below").mkdir(parents=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_users_repository_is_protected(box, layout):
    setup, name = LAYOUTS[layout]
    box.host(setup)
    path = box.work / name
    assert not box.can_write(path)
    assert box.attempt(f"os.rename({name.split('/')[0]!r}, 'moved')") in MOVE_REFUSED
    assert box.can_write(box.work / "file")
    assert box.can_write(path, "--yolo")


def test_its_work_tree_stays_writable_and_naming_its_git_folder_opens_that(box):
    box.host(NEW)
    assert box.can_write(box.work / "inner/new")
    assert box.can_write(box.work / "inner/.git/config", "--add-dir", "inner/.git")


def test_added_root_is_searched_too(box):
    box.host("git init -q $SIBLING/inner")
    assert not box.can_write(box.sibling / "inner/.git/config", "--add-dir", box.sibling)
    assert box.can_write(box.sibling / "inner/new", "--add-dir", box.sibling)


@pytest.mark.parametrize("making", MAKINGS)
def test_commands_repository_stays_free_in_later_runs(box, making):
    box.host("git init -q $SIBLING/other")
    output(box.sh(MAKINGS[making]))
    output(box.sh("git -C made commit -q --allow-empty -m two"))
    output(box.sh(CHANGE_AND_DELETE))
    assert not (box.work / "moved").exists()


def test_commands_bare_repository_stays_free(box):
    output(box.sh("git init -q --bare made.git"))
    output(box.sh("git push -q made.git main; rm -r made.git"))


@names_the_maker
def test_it_stays_free_after_stile_was_killed(box):
    process = box.start("git init -q made; sleep 1000")
    eventually(lambda: len(list(box.state.glob("made/*"))) == 2, "the repository is noted")
    process.kill()
    process.finish()
    output(box.sh(CHANGE_AND_DELETE))


@names_the_maker
def test_one_that_the_user_makes_during_a_run_is_the_users(box):
    inside = box.session()
    box.host(NEW)
    assert inside.attempt("os.rename('inner', 'moved'); os.utime('moved/.git')") == OK
    inside.finish()
    assert not box.can_write(box.work / "moved/.git/config")


@pytest.mark.parametrize(
    "deed", ["git init -q inner; rm -rf inner", "mkdir -p inner/.git"], ids=["deleted", "planted"]
)
def test_users_repository_in_the_place_of_a_commands_is_the_users(box, deed):
    output(box.sh(deed))
    box.host(NEW)
    assert not box.can_write(box.work / "inner/.git/config")


def test_command_cannot_take_over_a_users_repository(box):
    box.host(NEW)
    before = snapshot(box.work / "inner/.git")
    box.sh(
        "set +e; git init -q inner; mkdir inner/.git inner/.git/objects; touch inner/.git"
        "; git init -q own; mv -T own/.git inner/.git; mv inner/.git own/stolen; mv inner own"
        "; rm -rf inner"
    )
    assert snapshot(box.work / "inner/.git") == before
    assert not box.can_write(box.work / "inner/.git/config")


def test_deep_one_cannot_be_hidden_behind_many_folders(box):
    box.host("git init -q third/party/inner")
    output(box.sh("mkdir -p {a,third/a}{1..300}/b"))
    assert not box.can_write(box.work / "third/party/inner/.git/config")


@pytest.mark.skipif(os.geteuid() == 0, reason="root can look into every folder")
def test_it_cannot_be_hidden_by_locking_a_folder(box):
    box.host(NEW)
    output(box.sh("chmod 0 inner"))
    assert box.sh("chmod 700 inner; git -C inner config demo.key x").returncode != 0
    box.host("chmod 700 inner; ! git -C inner config demo.key")
    output(box.sh("chmod u-r ."))
    assert_refused(box.sh("true"), box.work, "chmod u+r")


@searches_deeper
def test_long_run_finds_deeper_ones_for_later_runs(box):
    crowd(box.work, 200)
    box.host("git init -q src/a/b/c/inner")
    config = box.work / "src/a/b/c/inner/.git/config"
    inside = box.session()
    eventually(lambda: list(box.state.glob("repositories/" + "?" * 16)), "the search has found it")
    inside.finish()
    assert not box.can_write(config)


def test_wide_folder_is_searched_whole_also_after_it_changed(box):
    crowd(box.work, 1000)
    eventually(lambda: output(box.sh("true")) or list(box.state.glob("folders/*")), "it is listed")
    for name in ("folder-with-a-long-name-999", "new"):
        box.host(f"git init -q {name}")
        assert not box.can_write(box.work / name / ".git/config")


@pytest.mark.parametrize("text", ["", "list 2\0", "list 1\0/elsewhere\0", "\0\0\xff"])
def test_damaged_records_are_ignored(box, text):
    crowd(box.work, 1000)
    box.host(NEW)
    eventually(lambda: output(box.sh("true")) or list(box.state.glob("folders/*")), "it is listed")
    for record in box.state.glob("folders/*"):
        put(record, text)
    assert not box.can_write(box.work / "inner/.git/config")


def test_junk_called_git_is_no_repository(box):
    output(box.sh("mkdir a b c; echo gitdir: ../src > a/.git; echo x > b/.git; ln -s no c/.git"))
    output(box.sh("echo x >> src/code; rm -r a b c"))


@names_the_maker
def test_deleted_repositories_leave_no_record(box):
    output(box.sh("for n in {1..150}; do mkdir -p t/.git/objects; rm -r t; done; git init -q k"))
    assert len(list(box.state.glob("made/*"))) == 2
