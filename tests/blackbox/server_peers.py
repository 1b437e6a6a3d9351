"""stile mcp-server under clients that others wrote, which scripts/test-mcp-server installs."""

import json
import os

import pytest

from agent import items
from configuration import user_file
from harness import HERE, output
from mock_model import say

PEERS = os.environ["STILE_TEST_PEERS"]


@pytest.mark.parametrize(
    "kind, revision", [("old", None), ("new", "2025-11-25"), ("stateless", "2026-07-28")]
)
def test_the_official_sdk(box, kind, revision):
    command = "echo once >>count; echo new >$SIBLING/file; mkdir ~/refused"
    argv = ["node", HERE / "sdk_client.mjs", PEERS, kind, command, *box.program(), "mcp-server"]
    seen = json.loads(output(box.execute(argv)))
    assert seen.get("revision") == revision
    assert [tool["name"] for tool in seen["tools"]] == ["run", "apply_patch", "status"]
    assert len(seen["questions"]) == 2 and f"--add-dir {box.sibling}" in seen["questions"][0]
    (block,) = seen["result"]["structuredContent"]["blocks"]
    assert block["remedy"] == ["--allow-write", str(box.home / "refused")]
    assert (box.sibling / "file").read_text() == "new\n"
    assert (box.work / "count").read_text() == "once\n"
    assert seen["status"]["structuredContent"]["mode"] == "workspace-write"


def use(name, **arguments):
    call = {"type": "function_call", "call_id": name, "namespace": "mcp__stile", "name": name}
    return {"items": [call | {"arguments": json.dumps(arguments)}]}


def test_codex(box, model):
    server = f"""
[mcp_servers.stile]
command = "{box.stile}"
args = ["mcp-server"]
default_tools_approval_mode = "approve"
required = true
"""
    user_file(box, (box.home / ".codex/stile.toml").read_text() + server)
    model.script(
        use("run", command=f"echo $((6 * 7)); echo new >{box.sibling}/file"),
        use("apply_patch", patch="*** Begin Patch\n*** Add File: new\n+text\n*** End Patch"),
        say("done"),
    )
    result = box.execute([f"{PEERS}/node_modules/.bin/codex", "exec", "--json", "go"])
    ran, _ = (item["result"]["structured_content"] for item in items(result, "mcp_tool_call"))
    assert ran["output"].startswith("42\n") and str(box.sibling) in ran["blocks"][0]["remedy"]
    assert "--add-dir" in json.dumps(model.outputs[0])
    assert (box.sibling / "file").read_text() == "original\n"
    assert (box.work / "new").read_text() == "text\n"
