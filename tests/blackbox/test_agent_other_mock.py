"""The client against a provider that somebody else wrote: $STILE_TEST_MOCK_PROVIDER."""

import json
import os
import sys

import pytest

from agent import provider_file
from harness import output, put

MOCK = os.environ.get("STILE_TEST_MOCK_PROVIDER")
pytestmark = pytest.mark.skipif(not MOCK, reason="needs $STILE_TEST_MOCK_PROVIDER")

SCRIPT = {
    "turns": [
        {"status": 503},
        {"shell": "echo ran >> log", "cut": True},
        {"shell": "echo ran >> log", "fail": {"code": "server_error", "message": "oops"}},
        {"reasoning": "a plan", "calls": [{"shell": "echo ran >> log"}, {"tool": "absent"}]},
        {"expect": "no tool", "shell": "touch $SIBLING/new"},
        {"expect": "--add-dir", "shell": "touch $SIBLING/new && echo made", "escalate": "to"},
        {"expect": "made", "patch": "*** Begin Patch\n*** Add File: new\n+x\n*** End Patch"},
        {"expect": "Success", "text": "finished"},
    ],
    "reviews": [{"text": {"outcome": "deny"}}, {"text": {"outcome": "allow"}}],
}


@pytest.mark.parametrize("wire", ["responses", "chat"])
def test_task_with_faults_blocks_and_reviews(box, wire):
    script, record = put(box.root / "script", json.dumps(SCRIPT)), box.root / "record"
    server = box.spawn([sys.executable, "-B", MOCK, script, "--record", record])
    provider_file(box, server.line(), wire)
    assert output(box.cli("exec", "--approve-for-me", "go")) == "finished\n"
    assert (box.work / "log").read_text() == "ran\n"
    assert (box.sibling / "new").exists() and (box.work / "new").exists()
    requests = [json.loads(line) for line in record.read_text().splitlines()]
    assert [request.get("rejected") for request in requests] == [None] * 10
