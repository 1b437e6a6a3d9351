"""Conversations are saved as they go, go on after a crash, and are summed up in time."""

import subprocess

import pytest

from agent import at_one_level, events, on_both_wires, provider_file, saved
from configuration import can_read
from harness import eventually, output, put
from mock_model import run, say

pytestmark = at_one_level

# As the first release wrote it. Every later one has to open it.
VERSION_1 = """\
{"version":1,"type":"thread","id":"old","folder":"/gone","title":"first"}
{"type":"items","items":[{"type":"message","role":"user","content":[{"type":"input_text",\
"text":"forgotten"}]}]}
{"type":"compacted","items":[{"type":"message","role":"user","content":[{"type":"input_text",\
"text":"first"}]}]}
{"type":"items","items":[{"type":"function_call","call_id":"c","name":"exec_command",\
"arguments":"{}"}],"usage":{"input_tokens":7,"output_tokens":1}}
{"type":"items","items":[{"type":"function_call_output","call_id":"c","output":"result"}]}
"""


def begin(box, model, prompt="first", *flags, **options):
    model.script(run("echo ran >> log; echo seen"), say("one"))
    result = box.cli("exec", "--json", *flags, prompt, **options)
    output(result)
    return events(result)[0]["thread_id"]


def resume(box, model, *words):
    model.script(say("two"))
    return box.cli("exec", "resume", *words, "second")


@on_both_wires
def test_conversation_goes_on_even_on_the_other_wire(box, model):
    id = begin(box, model)
    assert (saved(box).name, saved(box).stat().st_mode & 0o777) == (f"{id}.jsonl", 0o600)
    provider_file(box, model.url, "chat" if model.wire == "responses" else "responses")
    stream = events(resume(box, model, id, "--json"))
    assert (stream[0]["thread_id"], stream[-1]["usage"]["input_tokens"]) == (id, 300)
    spoken = [text for _, text in model.requests[-1].messages if text]
    assert spoken == ["first", "one", "second"] and "seen" in model.outputs[0]
    assert (box.work / "log").read_text() == "ran\n"


def test_last_is_the_latest_of_this_folder(box, model):
    assert "no conversation" in resume(box, model, "--last").stderr
    begin(box, model, "older")
    begin(box, model, "newer")
    begin(box, model, "elsewhere", cwd=box.work / "src")
    begin(box, model, "unsaved", "--ephemeral")
    output(resume(box, model, "--last"))
    assert model.requests[-1].messages[0] == ("user", "newer")


def test_saved_conversation_widens_nothing(box, model):
    id = begin(box, model, "first", "--yolo")
    model.script(run("touch $SIBLING/new"), say("two"))
    output(box.cli("exec", "resume", id, "second"))
    assert not (box.sibling / "new").exists()


@on_both_wires
def test_call_that_a_crash_cut_short_is_not_run_again(box, model):
    model.script(run("echo ran >> log; sleep 600", yield_time_ms=30000))
    process = box.spawn([*box.program(), "exec", "first"], stdin=subprocess.DEVNULL)
    eventually(lambda: (box.work / "log").exists() and (box.work / "log").read_text(), "it runs")
    assert "another stile" in resume(box, model, "--last").stderr
    process.kill()
    process.finish()
    with saved(box).open("a") as file:
        file.write('{"type":"items","ite')
    for _ in range(2):
        assert output(resume(box, model, "--last")) == "two\n"
        assert len(model.outputs) == 1 and "may have run" in model.outputs[0]
    assert (box.work / "log").read_text() == "ran\n"


def test_commands_cannot_read_conversations(box, model):
    begin(box, model)
    assert not can_read(box, saved(box))
    assert can_read(box, saved(box), "--allow-read", saved(box).parent)


def test_failed_turn_keeps_its_work(box, model):
    model.script(run("echo seen"), {"status": 400})
    assert box.cli("exec", "first").returncode == 1
    output(resume(box, model, "--last"))
    assert "seen" in model.outputs[0]


@pytest.mark.parametrize("text", [VERSION_1, "\ufeff" + VERSION_1.replace("\n", "\r\n")], ids="lw")
def test_first_format_opens(box, model, text):
    put(box.state / "conversations/old.jsonl", text)
    output(resume(box, model, "old"))
    assert model.requests[0].messages == [("user", "first"), ("user", "second")]
    assert model.outputs == ["result"]


@pytest.mark.parametrize(
    "old, new, hint",
    [('"version":1', '"version":2', "later stile"), ('"compacted",', '"comp', "line 3")],
)
def test_file_that_cannot_be_read_is_left_alone(box, model, old, new, hint):
    path = put(box.state / "conversations/old.jsonl", text := VERSION_1.replace(old, new))
    result = resume(box, model, "old")
    assert result.returncode == 1 and hint in result.stderr and str(path) in result.stderr
    assert path.read_text() == text
    assert "no conversation" in resume(box, model, "../conversations/old").stderr


def test_failure_to_save_is_one_warning(box, model):
    put(box.state / "conversations")
    model.script(run("true"), say("one"))
    result = box.cli("exec", "first")
    assert output(result) == "one\n" and result.stderr.count("cannot save") == 1


@on_both_wires
@pytest.mark.parametrize("sign", ["counted", "estimated", "refused"])
def test_long_conversation_is_summed_up(box, model, sign):
    overflow = {"status": 400, "body": {"error": {"code": "context_length_exceeded"}}}
    start = {
        "counted": [run("seq 3") | {"usage": 9000}],
        "estimated": [run("seq 5000")] * 4,
        "refused": [run("seq 3"), overflow, overflow],
    }[sign]
    model.script(*start, say("the notes"), say("done"))
    result = box.cli("exec", "--json", "-c", "model_context_window=10000", "the task")
    assert "thread.compacted" in [event["type"] for event in events(result)]
    *_, summing, last = model.requests
    assert not summing.tools and "the task" in summing.text
    assert all(len(request.text) < 40000 for request in model.requests)
    assert last.messages[:2] == [("user", "the task"), ("assistant", "the notes")]
    assert last.outputs == []
    output(resume(box, model, "--last"))
    assert model.requests[-1].messages[:2] == last.messages[:2]
    assert r"1\n2\n3" in saved(box).read_text()


def test_failed_summary_loses_nothing(box, model):
    model.script(run("echo seen") | {"usage": 120000}, {"status": 400})
    assert "cannot shorten" in box.cli("exec", "first").stderr
    output(resume(box, model, "--last", "-c", "model_context_window=1000000"))
    assert "seen" in model.outputs[0]
