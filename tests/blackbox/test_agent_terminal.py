"""The agent in a terminal: each question, and each slash command."""

import re
import threading

import pytest

from agent import Talk, at_one_level, on_both_wires, saved
from configuration import profile, project_file, system_file, trusting, user_file
from harness import eventually, put
from mock_model import call, patch, run, say
from terminal import CTRL_C, CTRL_D

pytestmark = at_one_level
OUTSIDE = {"sandbox_permissions": "require_escalated", "justification": "it has to"}
PICK = "Enter for none: "
COLOUR = {"TERM": "xterm"}


@pytest.fixture
def trusted(box, model):
    user_file(box, trusting(box.work))


def touch(name, **arguments):
    return run(f"touch $SIBLING/{name}", **arguments)


def made(box):
    return {path.name for path in box.sibling.iterdir()} - {"file"}


def turn(talk, model, *replies, prompt="go"):
    talk.await_prompt()
    model.script(*replies, say("turn is over"))
    talk.type(prompt)


@pytest.mark.parametrize("answer, level", [("y", "trusted"), ("no", "untrusted"), ("l", None)])
def test_trust_is_asked_on_first_use(box, model, answer, level):
    project_file(box.work, 'model = "of-the-project"')
    (box.home / ".codex/config.toml").touch()
    talk = Talk(box)
    assert f"Do you trust {box.work}?" in talk.answer("")
    talk.answer(answer)
    talk.quit()
    assert ("of-the-project" in talk.transcript) == (level == "trusted")
    assert re.findall(r'level = "(\w+)"', (box.home / ".codex/config.toml").read_text()) == (
        [level] if level else []
    )


def test_leaving_the_trust_question_records_nothing(box, model):
    talk = Talk(box, "a prompt")
    talk.expect("Answer: ")
    talk.press(CTRL_D)
    assert talk.end() == 0
    assert not model.requests and not (box.home / ".codex/config.toml").exists()


@on_both_wires
def test_header_sign_of_life_and_streamed_text(box, model, trusted):
    before, after = threading.Event(), threading.Event()
    model.script(lambda _: before.wait() and say("it streams\x1b[2J", hold=after))
    talk = Talk(box, "first prompt")
    talk.expect(r"m1 \(mock\)[\s\S]*workspace-write, network off[\s\S]*on-request")
    talk.expect("working, ")
    before.set()
    talk.expect(r"it streams\\x1b\[2J")
    after.set()
    talk.quit()
    assert talk.transcript.count("it streams") == 1 and "\x1b" not in talk.transcript
    assert f"stile resume {saved(box).stem}" in talk.transcript


@pytest.mark.parametrize("variables, coloured", [(COLOUR, True), (COLOUR | {"NO_COLOR": 1}, False)])
def test_diff_is_coloured(box, model, trusted, variables, coloured):
    talk = Talk(box, env=variables)
    turn(talk, model, patch("*** Update File: file", "-original", "+changed"))
    talk.quit()
    assert "+changed" in talk.transcript
    assert ("\x1b[31m  -original\x1b[0m\n\x1b[32m  +changed" in talk.transcript) == coloured
    assert bool(re.search(r"\x1b\[\d+m", talk.transcript)) == coloured


def test_editing_pasting_and_history(box, model, trusted):
    talk = Talk(box, env=COLOUR)
    turn(talk, model, prompt="wörld junk\x17\x01hello ")
    turn(talk, model, prompt="\x1b[200~one\r\ntwo\x1b[201~!")
    talk.quit()
    talk = Talk(box, env=COLOUR)
    turn(talk, model, prompt="\x1b[A" * 3)
    talk.quit()
    prompts = [request.messages[-1][1] for request in model.requests]
    assert prompts == ["hello wörld", "one\ntwo!", "hello wörld"]
    assert (box.state / "conversations/history").stat().st_mode & 0o777 == 0o600


@on_both_wires
def test_ctrl_c_ends_the_turn_and_keeps_the_conversation(box, model, trusted):
    long = ("exec_command", {"cmd": "touch started; sleep 600", "yield_time_ms": 30000})
    talk = Talk(box)
    turn(talk, model, {"calls": [long, ("exec_command", {"cmd": "touch second"})]})
    eventually((box.work / "started").exists, "the command runs")
    talk.press(CTRL_C)
    talk.expect("interrupted")
    turn(talk, model)
    talk.await_prompt()
    talk.press("dropped" + CTRL_C)
    talk.await_prompt()
    talk.press(CTRL_C)
    assert talk.end() == 0
    assert "code 137" in model.outputs[0] and "not run" in model.outputs[1]
    assert len(model.requests) == 2 and not (box.work / "second").exists()


@pytest.mark.parametrize("answer, questions", [("y", 2), ("c", 1), ("a", 1), ("n", 2)])
def test_block_is_a_live_question(box, model, trusted, answer, questions):
    talk = Talk(box)
    turn(talk, model, run("echo once >> log; touch $SIBLING/one"), touch("two"))
    for _ in range(questions):
        assert f"--add-dir {box.sibling}" in talk.answer(answer)
    talk.quit()
    assert made(box) == (set() if answer == "n" else {"one", "two"})
    assert (box.work / "log").read_text() == "once\n"
    assert ("the user said no" in model.outputs[0]) == (answer == "n")
    assert box.can_write(box.sibling / "later") == (answer == "a")


@pytest.mark.parametrize("answer", ["y", "n"])
def test_patch_in_read_only_is_asked_about(box, model, trusted, answer):
    talk = Talk(box, "-s", "read-only")
    edit = patch("*** Update File: file", "-original", "+changed", "*** Add File: src/new", "+x")
    turn(talk, model, edit)
    assert "+changed" in talk.answer(answer)
    talk.quit()
    assert ((box.work / "file").read_text() == "changed\n") == (answer == "y")
    assert (box.work / "src/new").exists() == (answer == "y")


def test_what_was_typed_ahead_is_no_answer(box, model, trusted):
    hold = threading.Event()
    talk = Talk(box)
    turn(talk, model, touch("one", **OUTSIDE) | {"hold": hold})
    eventually(lambda: model.requests, "the model is asked")
    talk.type("y")
    talk.expect("y\n")
    hold.set()
    talk.expect("Answer: ")
    talk.press(CTRL_C)
    talk.quit()
    assert made(box) == set() and len(model.requests) == 1


@pytest.mark.parametrize("answer, questions", [("y", 2), ("a", 1), ("n", 2)])
def test_leaving_the_sandbox_is_asked(box, model, trusted, answer, questions):
    replies = [run(f"touch {box.sibling}/{n}", prefix_rule=["touch"], **OUTSIDE) for n in "12"]
    talk = Talk(box)
    turn(talk, model, *replies)
    for _ in range(questions):
        shown = talk.answer(answer)
        assert "OUTSIDE the sandbox" in shown and "it has to" in shown
    talk.quit()
    assert made(box) == (set() if answer == "n" else {"1", "2"})
    assert (box.home / ".codex/rules/default.rules").exists() == (answer == "a")


def test_question_shows_the_whole_command_as_text(box, model, trusted):
    script = "echo \x1b[1A\x1b[2K\n" + "true\n" * 20 + "rm -rf src\n" + "true\n" * 20
    talk = Talk(box)
    turn(talk, model, run(script, justification="fine\nAsked because nothing\x1b[8m"))
    shown = talk.answer("yes")
    talk.quit()
    assert "| rm -rf src" in shown and "destructive" in shown and "\x1b" not in talk.transcript
    assert "\nAsked because nothing" not in shown and not (box.work / "src").exists()


def test_untrusted_project_asks_each_time_and_stays_confined(box, model):
    user_file(box, trusting(box.work, "untrusted"))
    talk = Talk(box)
    turn(talk, model, run("touch new $SIBLING/new"), patch("*** Delete File: file"))
    assert "untrusted" in talk.answer("y")
    assert "Take this step" in talk.answer("n")
    assert "Make these changes?" in talk.answer("n")
    talk.quit()
    assert (box.work / "new").exists() and (box.work / "file").exists() and made(box) == set()


@pytest.mark.parametrize("answer, expected", [("y", {"1"}), ("c", {"1", "2"}), ("n", set())])
def test_named_permissions_last_as_long_as_was_answered(box, model, trusted, answer, expected):
    (box.work / "link").symlink_to(box.sibling)
    wanted = {"file_system": {"write": [f"{box.work}/link"]}}
    granular = (
        "{sandbox_approval=false,rules=false,mcp_elicitations=false,request_permissions=true}"
    )
    talk = Talk(box, "-c", f"approval_policy={{granular={granular}}}")
    turn(talk, model, call("request_permissions", permissions=wanted, reason="why"), touch("1"))
    assert f"| --allow-write {box.sibling}\n" in talk.answer(answer)
    turn(talk, model, touch("2"))
    talk.quit()
    assert made(box) == expected


def choose(talk, number, confirmation=None):
    talk.enter("/permissions")
    shown = talk.answer(str(number), PICK)
    if confirmation is not None:
        talk.answer(confirmation, r"\[y/N\] ")
    return re.findall(r"\d  (\w[\w ]*?)  .*\(current\)", shown)


def test_permissions_switches_without_losing_the_conversation(box, model, trusted):
    talk = Talk(box, "--add-dir", box.sibling)
    turn(talk, model, run("sleep 600", yield_time_ms=1), prompt="remember this")
    assert choose(talk, 1) == ["Auto"]
    turn(talk, model, run("touch new"), touch("1"), call("write_stdin", session_id=1))
    talk.answer("n")
    talk.answer("n")
    assert choose(talk, 4, "") == ["Read Only"]
    assert not (box.work / "new").exists() and "no session" in model.outputs[-1]
    assert choose(talk, 4, "y") == ["Read Only"]
    turn(talk, model, run("touch $ROOT/anywhere"))
    assert choose(talk, 3) == ["Full Access"]
    model.review("deny")
    turn(talk, model, run("touch $ROOT/denied", **OUTSIDE))
    assert choose(talk, 2) == ["Approve for me"]
    turn(talk, model, run("touch new"), touch("2"))
    talk.quit()
    assert (box.root / "anywhere").exists() and not (box.root / "denied").exists()
    assert (box.work / "new").exists() and made(box) == {"2"}
    assert model.requests[-1].messages[0] == ("user", "remember this")


def test_permissions_cannot_pass_the_requirements(box, model, trusted):
    system_file(
        box, "requirements.toml", 'allowed_sandbox_modes = ["read-only", "workspace-write"]'
    )
    talk = Talk(box)
    choose(talk, 4, "y")
    talk.expect("is not allowed by")
    turn(talk, model, touch("1"))
    talk.quit()
    assert made(box) == set()


def test_leaving_a_profile_is_confirmed_and_can_be_undone(box, model):
    put(box.root / "private/file", "the secret")
    user_file(box, profile(f'"{box.root}/private" = "deny"') + trusting(box.work))
    talk = Talk(box)
    choose(talk, 1, "y")
    turn(talk, model, run("cat $ROOT/private/file"))
    choose(talk, 5)
    turn(talk, model, run("cat $ROOT/private/file"))
    talk.quit()
    assert ["the secret" in each for each in model.outputs] == [True, False]


def test_status(box, model, trusted):
    put(box.work / "AGENTS.md")
    limits = {"x-ratelimit-limit-tokens": "900", "x-ratelimit-remaining-tokens": "800"}
    limits |= {"x-codex-primary-used-percent": "12", "x-codex-primary-window-minutes": "300"}
    model.script(say("ok", usage=64000, headers=limits))
    talk = Talk(box, "--add-dir", box.sibling, "go on")
    talk.enter("/status")
    shown = talk.expect(r"model [\s\S]*thread +[-\w]{36}")[0]
    talk.quit()
    for part in (box.work / "AGENTS.md", box.sibling, "on-request", "50% used", saved(box).stem):
        assert str(part) in shown
    assert "800 of 900 tokens left" in shown and "12% used of the limit for 5 hours" in shown


def test_approve_lets_exactly_one_retry_through(box, model, trusted):
    retry = run("echo ran >> $SIBLING/log", **OUTSIDE)
    model.review("deny", "deny")
    talk = Talk(box, "--approve-for-me")
    talk.enter("/approve")
    talk.expect("denied nothing")
    turn(talk, model, retry)
    talk.enter("/approve")
    assert "verdict: deny" in talk.answer("1", PICK)
    turn(talk, model, retry, retry)
    talk.quit()
    assert (box.sibling / "log").read_text() == "ran\n" and len(model.reviewed) == 2


def test_other_slash_commands(box, model, trusted):
    talk = Talk(box)
    for line, shown in (
        ("/approvals", "Use /permissions"),
        ("/help", "/approve "),
        ("/statsu", "did you mean /status"),
        ("/compact", "nothing new"),
    ):
        talk.enter(line)
        talk.expect(shown)
    turn(talk, model, say("an answer"), prompt="/etc/passwd is what?")
    talk.enter("/compact")
    talk.expect("a summary now stands")
    talk.await_prompt()
    talk.press(CTRL_D)
    assert talk.end() == 0 and len(model.requests) == 2


def test_failed_turn_returns_to_the_prompt_and_resume_lists_it(box, model, trusted):
    model.script({"status": 400, "body": {"error": {"message": "no such model"}}})
    talk = Talk(box, "the first task")
    talk.expect("no such model")
    talk.quit()
    talk = Talk(box, "resume")
    assert "the first task" in talk.answer("1", PICK)
    talk.expect("> the first task")
    turn(talk, model)
    talk.quit()
    assert model.requests[-1].messages == [("user", "the first task"), ("user", "go")]


def test_session_is_not_held_up_while_the_user_types(box, model, trusted):
    script = "until test -e go; do sleep 0.01; done; seq 50000; touch finished; sleep 600"
    talk = Talk(box)
    turn(talk, model, run(script, yield_time_ms=1))
    talk.await_prompt()
    put(box.work / "go")
    eventually((box.work / "finished").exists, "the output has been taken")
    talk.hang_up()
    assert talk.process.wait() == 1


def test_status_shows_the_grants_until_a_switch_drops_them(box, model, trusted):
    model.script(call("request_permissions", permissions={"flags": ["--allow-git"]}), say("ok"))
    talk = Talk(box, "--allow-env", "OWN", "go")
    talk.answer("c")
    talk.enter("/status")
    talk.expect(r"granted +--allow-git\s+context")
    talk.enter("/permissions")
    talk.answer("2", "none: ")
    start = talk.seen
    talk.enter("/status")
    talk.expect("thread")
    assert "granted" not in talk.transcript[start:]
    talk.quit()
