"""An empty list of what is allowed allows nothing, and is never taken for a missing one."""

import pytest

from configuration import check, effective, system_file, user_file
from harness import NETWORK, assert_refused, output
from levels import chooses_its_level
from mcp_servers import add_program, converse, offered

pytestmark = chooses_its_level


def require(box, text):
    system_file(box, "requirements.toml", text)


@pytest.mark.parametrize(
    "text",
    [
        "allowed_sandbox_modes = []",
        "allowed_approval_policies = []",
        "allowed_approvals_reviewers = []",
        "allowed_permission_profiles = {}",
    ],
    ids=lambda text: text.split()[0],
)
def test_with_no_choice_left_nothing_runs(box, text):
    assert output(box.run(["echo", "ran"], "--yolo")) == "ran\n"
    require(box, text)
    assert_refused(box.run(["echo", "ran"], "--yolo"), "requirements.toml")


@pytest.mark.parametrize("more", ["", "managed_allowed_domains_only = true"])
def test_no_required_domain_means_no_host(box, more):
    for domains, allowed in ('["a.test"]', True), ("[]", False):
        require(box, f"[experimental_network]\nallowed_domains = {domains}\n{more}")
        assert check(box, "connect", "a.test", *NETWORK)["allowed"] == allowed


def test_no_required_server_means_no_server(box):
    user_file(box, '[mcp_servers.a]\ncommand = "x"\nenabled = true')
    assert effective(box, "mcp_servers.a.enabled") is True
    require(box, "[mcp_servers]")
    assert effective(box, "mcp_servers.a.enabled") is False


@pytest.mark.parametrize("names, expected", [('["echo"]', ["mcp__s__echo"]), ("[]", [])])
def test_no_enabled_tool_means_no_tool(box, model, names, expected):
    add_program(box, more=f"enabled_tools = {names}")
    converse(box, model)
    assert offered(model) == expected
