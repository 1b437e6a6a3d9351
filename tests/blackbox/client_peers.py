"""The MCP client against servers that others wrote. scripts/test-mcp-client runs this."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from agent import Talk
from configuration import trusting, user_file
from harness import HERE, put
from mcp_servers import add_table, converse
from mock_model import call, say

MODULES = Path(os.environ["STILE_TEST_PEERS"]) / "node_modules"
SUITE = MODULES / ".bin/conformance"
EVERYTHING = MODULES / ".bin/mcp-server-everything"


def scenarios():
    """Each at every revision that it is for. Extensions of the protocol are for none."""
    listing = subprocess.check_output([SUITE, "list", "--client"], text=True)
    found = re.findall(r"- (\S+) \[([\d,-]+)\]", listing)
    assert len(found) == 38
    return [(name, revision) for name, revisions in found for revision in revisions.split(",")]


@pytest.mark.parametrize("scenario, revision", scenarios())
def test_conformance(scenario, revision, tmp_path):
    client = f"{sys.executable} -B {HERE / 'conformance_client.py'}"
    options = ["--command", client, "--scenario", scenario, "--spec-version", revision]
    result = subprocess.run(
        [SUITE, "client", *options], cwd=tmp_path, text=True, stdout=-1, stderr=subprocess.STDOUT
    )
    assert "0 failed, 0 warnings" in result.stdout and result.returncode == 0, result.stdout
    assert "Traceback" not in result.stdout, result.stdout


@pytest.fixture(params=["stdio", "confined", "http"])
def everything(request, box, model):
    user_file(box, trusting(box.work))
    if request.param == "http":
        server = box.spawn([EVERYTHING, "streamableHttp"], env={"PORT": 3001}, stderr=-2)
        while "listening" not in server.line():
            pass
        add_table(box, "all", 'url = "http://127.0.0.1:3001/mcp"')
    else:
        add_table(box, "all", f'command = "{EVERYTHING}"\nargs = ["stdio"]')
        box.env["PATH"] = os.environ["PATH"]
    if request.param == "confined":
        add_table(box, "all", 'permissions = ":read-only"', "stile.toml")


def test_the_tools_of_everything(box, model, everything):
    calls = [
        call("mcp__all__get-sum", a=2, b=40),
        call("mcp__all__get-structured-content", location="Chicago"),
        call("mcp__all__trigger-long-running-operation", duration=0.2, steps=2),
        call("mcp__all__get-tiny-image"),
        call("mcp__all__get-sum", a="two"),
    ]
    assert converse(box, model, *calls) == []
    total, weather, operation, image, refusal = model.outputs
    assert "42" in total and "temperature" in json.loads(weather) and "completed" in operation
    assert "[left out: image of type image/png]" in image and refusal.startswith("Error: ")


def test_the_form_of_everything(box, model, everything):
    model.script(call("mcp__all__trigger-elicitation-request"), say("turn is over"))
    talk = Talk(box, "go")
    assert "The MCP server all asks" in talk.answer("y")
    talk.answer("Ada", "Value: ")
    while talk.expect(r"Value: |\[y/n\] ")[0] == "Value: ":
        talk.type("")
    talk.type("y")
    talk.quit()
    assert "Ada" in model.outputs[0] and '"accept"' in model.outputs[0]


@pytest.mark.parametrize("delay_ms", [0, 1500])
@pytest.mark.parametrize("legacy", ["serve", "reject"])
def test_the_official_sdk(box, model, delay_ms, legacy):
    script = f"""
        await new Promise((done) => setTimeout(done, {delay_ms}));
        const base = "{MODULES}/@modelcontextprotocol/server/dist";
        const {{ McpServer }} = await import(base + "/index.mjs");
        const {{ serveStdio }} = await import(base + "/stdio.mjs");
        serveStdio(() => {{
            const server = new McpServer({{ name: "sdk", version: "1" }});
            const about = {{ annotations: {{ readOnlyHint: true }} }};
            const content = [{{ type: "text", text: "hi" }}];
            server.registerTool("greet", about, () => ({{ content }}));
            return server;
        }}, {{ legacy: "{legacy}" }});"""
    add_table(box, "s", f'command = "node"\nargs = ["{put(box.root / "server.mjs", script)}"]')
    assert converse(box, model, call("mcp__s__greet")) == []
    assert model.outputs == ["hi"]
