"""stile exec: its flags, streams and events, and what the model is sent."""

import json
import shutil
import signal
import subprocess
import threading
from base64 import b64encode

import pytest

from agent import KEY, at_one_level, events, items, on_both_wires, provider_file
from configuration import system_file, trusting, user_file
from harness import BUILD, STILE, eventually, output, put
from mock_model import patch, run, say

pytestmark = at_one_level


@on_both_wires
def test_task_runs_to_its_answer(box, model):
    model.script(
        run("cat file; echo oops >&2; exit 3") | {"reasoning": "first look", "text": "Looking."},
        patch("*** Update File: file", "-original", "+changed"),
        say("All done."),
    )
    result = box.cli("exec", "change the file")
    assert output(result) == "All done.\n"
    assert (box.work / "file").read_text() == "changed\n"
    assert model.outputs[0] == "Process exited with code 3\nOutput:\noriginal\noops\n"
    assert "Success" in model.outputs[1]
    for shown in ("m1 (mock)", "workspace-write", "$ cat file", "exit 3", "+changed", "330 tokens"):
        assert shown in result.stderr
    first = model.requests[0]
    assert first.messages == [("user", "change the file")]
    assert first.headers["Authorization"] == f"Bearer {KEY}"
    assert str(box.work) in first.instructions
    assert {"exec_command", "write_stdin", "apply_patch", "request_permissions"} <= set(first.tools)
    assert ("sealed" in model.requests[1].text) == (model.wire == "responses")


@on_both_wires
def test_json_events(box, model):
    model.script(
        run("echo hi") | {"reasoning": "plan"}, patch("*** Add File: new", "+x"), say("done")
    )
    result = box.cli("exec", "--json", "go")
    assert (result.returncode, result.stderr) == (0, "")
    stream = events(result)
    assert [(event["type"], event.get("item", {}).get("id")) for event in stream] == [
        ("thread.started", None),
        ("turn.started", None),
        ("item.completed", "item_0"),
        ("item.started", "item_1"),
        ("item.completed", "item_1"),
        ("item.started", "item_2"),
        ("item.completed", "item_2"),
        ("item.completed", "item_3"),
        ("turn.completed", None),
    ]
    assert items(result, "reasoning")[0]["text"] == "plan"
    assert (stream[3]["item"]["status"], stream[3]["item"]["exit_code"]) == ("in_progress", None)
    (command,) = items(result, "command_execution")
    assert (command["aggregated_output"], command["exit_code"]) == ("hi\n", 0)
    (change,) = items(result, "file_change")
    assert change["changes"] == [{"path": f"{box.work}/new", "kind": "add", "diff": "+x\n"}]
    assert command["status"] == change["status"] == "completed"
    assert (stream[-1]["usage"]["input_tokens"], stream[-1]["usage"]["output_tokens"]) == (300, 30)


@pytest.mark.parametrize(
    "words, given, prompt",
    [
        ([], "from a pipe\n", "from a pipe\n"),
        (["-"], "\ufefffrom a pipe", "from a pipe"),
        (["sum up"], "a log", "sum up\n\n<stdin>\na log\n</stdin>"),
        (["--", "-x"], None, "-x"),
    ],
)
def test_prompt_comes_from_an_argument_or_standard_input(box, model, words, given, prompt):
    model.script(say("ok"))
    output(box.cli("e", *words, input=given))
    assert model.requests[0].messages == [("user", prompt)]


@pytest.mark.parametrize(
    "words, status, hint",
    [
        (["exec"], 1, "no prompt"),
        (["exec", "two", "words"], 2, "quotes"),
        (["exec", "--last", "x"], 2, "resume"),
        (["exec", "resume"], 2, "--last"),
        (["exec", "--color", "pink", "x"], 2, "always"),
        (["exec", "--output-schema", "file", "x"], 1, "file:1"),
        (["exec", "-C", "../sibling", "x"], 1, "--skip-git-repo-check"),
        (["--json", "a prompt"], 2, "--json"),
        (["a prompt"], 1, "stile exec"),
        (["npm", "test"], 2, "stile sandbox -- npm"),
    ],
)
def test_wrong_use_asks_no_model(box, model, words, status, hint):
    result = box.cli(*words)
    assert (result.returncode, result.stdout, model.requests) == (status, "", [])
    assert hint in result.stderr


@on_both_wires
def test_schema_and_answer_file(box, model):
    schema = {"type": "object", "properties": {"n": {"type": "number"}}}
    put(box.work / "schema.json", "\ufeff" + json.dumps(schema, indent=1).replace("\n", "\r\n"))
    model.script(say('{"n": 1}'))
    output(box.cli("exec", "--output-schema", "schema.json", "-o", "answer", "count"))
    assert (box.work / "answer").read_text() == '{"n": 1}'
    body = model.requests[0].body
    form = body["text"]["format"] if "text" in body else body["response_format"]["json_schema"]
    assert (form["schema"], form["strict"]) == (schema, True)


@on_both_wires
def test_images_go_with_the_prompt(box, model):
    pictures = {f"{size}.png": b"\x89PNG\0\xff" + b"?" * size for size in range(3)}
    for name, content in pictures.items():
        (box.work / name).write_bytes(content)
    model.script(say("ok"))
    output(box.cli("exec", *(f"--image={name}" for name in pictures), "look at these"))
    assert "look at these" in model.requests[0].text
    for content in pictures.values():
        assert f'"data:image/png;base64,{b64encode(content).decode()}"' in model.requests[0].text
    assert "no PNG" in box.cli("exec", "-i", "file", "look").stderr


def test_answer_file_is_not_written_through_a_commands_link(box, model):
    model.script(run("ln -s $SIBLING/file answer"), say("payload"))
    result = box.cli("exec", "-o", "answer", "go")
    assert result.returncode == 1 and "symlink" in result.stderr
    assert (box.sibling / "file").read_text() == "original\n"


@pytest.mark.parametrize("words", [[], ["exec", "hello"]])
def test_without_a_provider_it_says_how_to_set_one(box, words):
    result = box.cli(*words)
    assert result.returncode == 1
    for hint in ("OPENAI_API_KEY", "--oss", "model_providers", "stile sandbox needs none"):
        assert hint in result.stderr


def test_missing_key_is_named(box, model):
    result = box.cli("exec", "go", env={"MOCK_CREDENTIAL": None})
    assert result.returncode == 1 and "MOCK_CREDENTIAL is not set" in result.stderr


@pytest.mark.parametrize(
    "variables, file, key",
    [
        ({"OPENAI_API_KEY": "a\n"}, None, "a"),
        ({"OPENAI_API_KEY": "a"}, '\ufeff{"OPENAI_API_KEY": "b"}\r\n', "b"),
        ({"CODEX_API_KEY": "c"}, '{"OPENAI_API_KEY": "b"}', "c"),
    ],
)
def test_key_of_openai(box, model, variables, file, key):
    user_file(box, f'openai_base_url = "{model.url}/"', "stile.toml")
    if file:
        user_file(box, file, "auth.json")
    model.script(say("ok"))
    output(box.cli("exec", "-m", "other", "go", env=variables))
    (request,) = model.requests
    assert (request.headers["Authorization"], request.body["model"]) == (f"Bearer {key}", "other")
    assert request.path == "/v1/responses"


def test_local_server_gets_no_key(box, model):
    model.script(say("ok"))
    variables = {"CODEX_OSS_BASE_URL": model.url, "OPENAI_API_KEY": "a"}
    output(box.cli("exec", "--oss", "go", env=variables))
    assert model.requests[0].is_chat and "Authorization" not in model.requests[0].headers


def test_headers_and_query_of_a_provider(box, model):
    more = 'query_params = { v = "1 &2" }\nhttp_headers = { A = "b" }\n'
    provider_file(box, model.url, more=more + 'env_http_headers = { C = "EXTRA" }')
    model.script(say("ok"))
    output(box.cli("exec", "go", env={"EXTRA": "d"}))
    (request,) = model.requests
    assert request.path == "/v1/responses?v=1%20%262"
    assert (request.headers["A"], request.headers["C"]) == ("b", "d")
    result = box.cli("exec", "go", env={"EXTRA": "d\r\nInjected: 1"})
    assert result.returncode == 1 and "line break" in result.stderr and len(model.requests) == 1


@pytest.mark.parametrize("flags", [[], ["--yolo"], ["--allow-env", "MOCK_CREDENTIAL"]])
def test_key_never_reaches_a_command(box, model, flags):
    model.script(run("env"), say("ok"))
    output(box.cli("exec", *flags, "go", env={"PLAIN": "shown", "OPENAI_API_KEY": KEY}))
    assert "PLAIN=shown" in model.outputs[0] and KEY not in model.outputs[0]


@pytest.mark.parametrize(
    "flags, live", [([], False), (["--search"], True), (["-c", "web_search=disabled"], None)]
)
def test_web_search_gives_commands_no_network(box, model, flags, live):
    search = {"type": "web_search_call", "action": {"type": "search", "query": "stiles"}}
    model.script(run("echo $CODEX_SANDBOX_NETWORK_DISABLED") | {"items": [search]}, say("ok"))
    result = box.cli("exec", "--json", *flags, "go")
    assert model.requests[0].tools.get("web_search", {}).get("external_web_access") is live
    assert items(result, "web_search")[0]["query"] == "stiles"
    assert model.outputs[0].endswith("Output:\n1\n")


def test_agents_files_from_the_home_and_the_root_down(box, model):
    user_file(box, "of the user", "AGENTS.md")
    put(box.root / "AGENTS.md", "above the root")
    put(box.work / "AGENTS.md", "\ufeffof the\r\nroot")
    put(box.work / "src/AGENTS.md", "overridden")
    put(box.work / "src/AGENTS.override.md", "of src")
    model.script(say("ok"), say("ok"))
    output(box.cli("exec", "go", cwd=box.work / "src"))
    text = model.requests[0].messages[0][1]
    assert text.index("of the user") < text.index(">\nof the\nroot") < text.index("of src")
    assert "above" not in text and "overridden" not in text
    user_file(box, trusting(box.work, "untrusted"))
    output(box.cli("exec", "go"))
    assert "of the user" in model.requests[1].text and "nroot" not in model.requests[1].text


@pytest.mark.parametrize("target", ["../home/.ssh/id_rsa", "private", "notes"])
def test_agents_file_shows_only_what_commands_may_read(box, model, target):
    put(box.work / target, "the content")
    (box.work / "AGENTS.md").symlink_to(target)
    table = f'[permissions.p]\nextends = ":workspace"\nfilesystem."{box.work}/private" = "deny"'
    user_file(box, f'default_permissions = "p"\n{table}')
    model.script(say("ok"))
    result = box.cli("exec", "go")
    assert ("the content" in model.requests[0].text) == (target == "notes")
    assert ("is left out" in result.stderr) == (target != "notes")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_ends_the_turn_and_its_command(box, model, number):
    model.script(run("touch started; sleep 600", yield_time_ms=30000))
    process = box.spawn([*box.program(), "exec", "--json", "go"], stdin=subprocess.DEVNULL)
    eventually((box.work / "started").exists, "the command runs")
    process.send_signal(number)
    result = process.finish()
    assert (result.returncode, events(result)[-1]["type"]) == (1, "turn.failed")
    assert items(result, "command_execution")[0]["exit_code"] == 128 + signal.SIGKILL


def test_signal_ends_the_wait_for_a_model(box, model):
    hold = threading.Event()
    model.script(say("never whole", hold=hold))
    process = box.spawn([*box.program(), "exec", "go"], stdin=subprocess.DEVNULL)
    eventually(lambda: model.requests, "the model is asked")
    process.send_signal(signal.SIGINT)
    result = process.finish()
    hold.set()
    assert (result.returncode, result.stdout) == (1, "") and "interrupted" in result.stderr


def test_second_executable_is_found_beside_bin_and_nowhere_else(box, model):
    box.stile = shutil.copy(STILE, put(box.root / "prefix/bin/other").parent)
    planted = put(box.work / "stile-agent", "#!/bin/sh\necho planted\n")
    planted.chmod(0o755)
    result = box.cli("exec", "go", env={"PATH": f"{box.work}:/usr/bin:/bin"})
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{box.root}/prefix/libexec/stile/stile-agent" in result.stderr
    shutil.copytree(BUILD / "libexec", box.root / "prefix/libexec")
    model.script(run("echo hi"), say("ok"))
    assert output(box.cli("exec", "go")) == "ok\n"


def test_loader_variables_reach_commands_but_not_the_agent(box, model):
    put(box.work / "libcurl.so.4", "no library, so loading it would fail")
    model.script(run("echo $LD_LIBRARY_PATH"), say("ok"))
    output(box.cli("exec", "go", env={"LD_LIBRARY_PATH": ":/nowhere"}))
    assert model.outputs[0].endswith("Output:\n:/nowhere\n")


def managed_provider(model):
    return f'[model_providers.firm]\nname = "Firm"\nbase_url = "{model.url}"\n'


@pytest.mark.parametrize(
    "required, flags, refusal",
    [
        ('allowed_model_providers = ["firm"]', ["-c", "model_provider=firm"], None),
        ('allowed_model_providers = ["firm"]', [], 'does not allow the provider "mock"'),
        ("allowed_model_providers = []", ["-c", "model_provider=firm"], "does not allow"),
        ('allowed_model_providers = ["mock"]', [], "needs [model_providers.mock]"),
        ('allowed_model_providers = ["ollama"]', ["--oss"], "unset CODEX_OSS_BASE_URL"),
        ('allowed_model_providers = ["openai"]', ["-c", "model_provider=openai"], "remove it"),
        ('model_provider = "firm"', [], None),
        ('model_provider = "firm"', ["--oss"], 'does not allow the provider "ollama"'),
    ],
)
def test_requirements_limit_the_provider(box, model, required, flags, refusal):
    system_file(box, "requirements.toml", f"{required}\n{managed_provider(model)}")
    user_file(box, f'openai_base_url = "{model.url}"')
    model.script(say("ok"))
    more = {"CODEX_OSS_BASE_URL": model.url, "OPENAI_API_KEY": KEY}
    result = box.cli("exec", *flags, "go", env=more)
    if refusal:
        assert (result.returncode, model.requests) == (1, []) and refusal in result.stderr
    else:
        assert output(result) == "ok\n" and "(firm)" in result.stderr


def test_provider_of_the_requirements_replaces_the_users_whole(box, model):
    system_file(box, "requirements.toml", managed_provider(model))
    own = f'name = "Mine"\nbase_url = "{model.url}/mine"\nhttp_headers = {{ Mine = "1" }}'
    user_file(box, f"[model_providers.firm]\n{own}")
    model.script(say("ok"))
    output(box.cli("exec", "-c", "model_provider=firm", "go"))
    assert model.requests[0].path == "/v1/responses" and "Mine" not in model.requests[0].headers


def test_failed_turn_gives_its_reason_and_leaves_no_old_answer(box, model):
    put(box.work / "answer", "of an earlier run")
    model.script({"status": 400, "body": {"error": {"message": "no good"}}})
    result = box.cli("exec", "--json", "-o", "answer", "go")
    assert (result.returncode, (box.work / "answer").read_text()) == (1, "")
    *_, reason, last = events(result)
    assert reason == {"type": "error", **last["error"]} and "no good" in reason["message"]


@pytest.mark.parametrize("words", [["review"], ["fork", "some-id"]])
def test_subcommand_of_codex_is_not_taken_for_a_prompt(box, model, words):
    result = box.cli("exec", *words)
    assert (result.returncode, model.requests) == (2, [])
    assert f"no exec {words[0]}" in result.stderr


@pytest.mark.parametrize("target", ["../home/.ssh/id_rsa", "notes"])
def test_linked_agents_file_of_the_user_shows_no_secret(box, model, target):
    put(box.work / target, "the content")
    (box.work / "dotfile").symlink_to(target)
    (box.home / ".codex/AGENTS.md").symlink_to(box.work / "dotfile")
    model.script(say("ok"))
    output(box.cli("exec", "go"))
    assert ("the content" in model.requests[0].text) == (target == "notes")
