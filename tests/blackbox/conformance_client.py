"""What the official conformance suite runs as its client: stile itself, and a user at its terminal.

The user adds the server, talks to the agent, accepts each form as it stands, and runs the login
command whenever stile names one. The scripted model calls each tool.
"""

import json
import os
import re
import shlex
import sys

from agent import Talk, serving
from conftest import empty_box
from mcp_servers import add_table, log_in
from mock_model import say

CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]
# That scenario expects a user who has published this.
PUBLISHED_CLIENT = {"client_id": "https://conformance-test.local/client-metadata.json"}
EXAMPLES = {"number": 2, "integer": 2, "string": "word"}
MOST_LOGINS = 3


def call_all(request):
    tools = {name: tool["parameters"] for name, tool in request.tools.items() if "mcp__" in name}
    calls = [
        (f"mcp__s__{each['name']}", each["arguments"]) for each in CONTEXT.get("toolCalls", [])
    ]
    for name, schema in {} if calls else tools.items():
        properties = schema["properties"].items()
        arguments = {key: EXAMPLES.get(value.get("type"), {}) for key, value in properties}
        if "schema" in arguments:
            arguments["schema"] = next(iter(tools.values()))
        calls.append((name, arguments))
    return {"calls": calls} if calls else say("turn is over")


def talk_once(box, model):
    model.script(call_all, say("turn is over"))
    talk = Talk(box, "go")
    while (seen := talk.expect(r"Answer: |Value: |\[y/n\] |turn is over")[0]) != "turn is over":
        is_optional = seen == "Value: " and "it is required" not in talk.transcript[-60:]
        talk.type("" if is_optional else "y")
    talk.quit()
    print(talk.transcript, file=sys.stderr)
    return talk.transcript


def main(url):
    with empty_box() as box, serving(box, "responses") as model:
        box.work.mkdir()
        client = PUBLISHED_CLIENT if SCENARIO == "auth/basic-cimd" else CONTEXT
        lines = [f'oauth.{key} = "{client[key]}"' for key in client if key.startswith("client_")]
        lines += [f'url = "{url}"', 'default_tools_approval_mode = "approve"']
        add_table(box, "s", "\n".join(lines))
        for _ in range(MOST_LOGINS):
            transcript = talk_once(box, model)
            if not (advice := re.search(r"run: stile mcp login (.*)", transcript)):
                return "is left out:" in transcript
            result = log_in(box, *shlex.split(advice[1]))
            if result.returncode:
                return result.stderr
        return "the server still refuses"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
