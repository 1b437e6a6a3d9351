"""--allow-git as the remedy for a blocked write to .git, and as a live grant."""

import pytest

from harness import READ_ONLY, output
from levels import not_at
from reports import Host, denials, reported

pytestmark = not_at("walls", "no block is seen, and --allow-git has no effect")
GIT = "--allow-git"
COMMIT = "echo x >> file; git commit -qam two"


@pytest.mark.parametrize(
    "setup, start",
    [("true", "work"), ("git worktree add -q ../tree", "tree")],
    ids=["plain", "linked-worktree"],
)
def test_remedy_allows_the_commit_and_no_hook(box, setup, start):
    box.host(setup)
    result, events = reported(box, COMMIT, cwd=box.root / start)
    assert [denial["remedy"] for denial in denials(events)] == [[GIT]]
    assert f"allow it with: {GIT}\n" in result.stderr
    result, events = reported(box, COMMIT, GIT, cwd=box.root / start)
    assert (result.returncode, denials(events)) == (0, [])
    assert not box.can_write(box.work / ".git/hooks/pre-commit", GIT, cwd=box.root / start)


def test_remedy_in_read_only_mode(box):
    (denial,) = denials(reported(box, "git tag one", READ_ONLY)[1])
    assert GIT in denial["remedy"]
    output(box.sh("git tag one", *denial["remedy"]))


@pytest.mark.parametrize(
    "script, words",
    [
        ("git config demo.key x", "does not cover git's configuration"),
        ("git branch -m other", "branch -m"),
        ("git branch --track other main", "upstream tracking"),
        ("echo id > .git/hooks/pre-commit", "does not cover hooks"),
        ("echo /elsewhere > .git/commondir", "does not cover that change"),
    ],
)
def test_says_where_it_would_not_help(box, script, words):
    result, events = reported(box, script, GIT)
    assert result.returncode != 0 and words in result.stderr
    assert "run code outside the sandbox" in result.stderr
    assert all(GIT not in denial["remedy"] for denial in denials(events))


def test_git_that_only_reads_is_not_blocked(box):
    box.host("touch -d yesterday file")
    result, events = reported(box, "git -C src --no-pager status; git diff")
    assert (result.returncode, denials(events)) == (0, [])


@pytest.mark.parametrize("start", ["work", "tree"])
def test_live_grant(box, start):
    box.host("git worktree add -q ../tree")
    script = (
        f"cd $ROOT/{start}; git init -q own; echo x >> file; git commit -qam two && git gc -q"
        " && git branch old && git branch -qd old && git -C own config a.b c && rm -rf own"
    )
    host = Host(box, script, "--ask", "-C", box.root / start)
    questions = []
    while event := host.next():
        if event["event"] == "question":
            questions.append(event["remedy"])
            host.answer(event, "yes")
    output(host.process.finish())
    assert questions == [[GIT]]
    assert box.host("git log --format=%s", cwd=box.root / start) == "two\none\n"


def test_live_grant_leaves_hooks_closed_and_names_exec_lines(box):
    script = "git rebase -q --root -x false -x true; echo id > .git/hooks/pre-commit"
    host = Host(box, script, "--ask")
    said = ""
    while event := host.next():
        said += event.get("message", "")
        if event["event"] == "question":
            host.answer(event, "yes" if event["remedy"] == [GIT] else "no")
    host.process.finish()
    assert "exec lines" in said
    assert not (box.work / ".git/hooks/pre-commit").exists()


def test_saved_grant_holds_in_later_runs(box):
    host = Host(box, "git tag one", "--ask")
    while event := host.next():
        if event["event"] == "question":
            host.answer(event, "always")
    output(host.process.finish())
    output(box.sh("git tag two"))
