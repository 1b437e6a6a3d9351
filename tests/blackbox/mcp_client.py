"""A client of `stile mcp-server`, in either kind of revision."""

import itertools
import json
import select

from harness import PATIENCE

HANDSHAKE, STATELESS = "2025-06-18", "2026-07-28"
META = "io.modelcontextprotocol/"
FORMS = {"elicitation": {"form": {}}}
DECLINE, DISMISS = {"action": "decline"}, {"action": "cancel"}


def accept(choice):
    return {"action": "accept", "content": {"allow": choice}}


def text_of(result):
    (item,) = result["content"]
    return item["text"]


class Client:
    """With None as the revision, it has sent nothing and adds nothing."""

    def __init__(self, box, *flags, revision=HANDSHAKE, capabilities=FORMS, **options):
        self.process = box.spawn([*box.program(), "mcp-server", *flags], **options)
        self.revision, self.capabilities = revision, capabilities
        self.ids = itertools.count()
        self.unread = b""
        self.forms = []
        if revision not in (None, STATELESS):
            self.greeting = self.result(
                "initialize", protocolVersion=revision, capabilities=capabilities
            )
            self.send(method="notifications/initialized")

    def write(self, data):
        while data:
            data = data[self.process.stdin.write(data) :]

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")

    def receive(self):
        while b"\n" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "nothing came"
            more = self.process.stdout.read(1 << 16)
            assert more, self.process.finish()
            self.unread += more
        line, self.unread = self.unread.split(b"\n", 1)
        return json.loads(line)

    def post(self, method, **params):
        if self.revision == STATELESS:
            meta = {"protocolVersion": STATELESS, "clientCapabilities": self.capabilities}
            params = {"_meta": {META + key: value for key, value in meta.items()}} | params
        self.send(id=(number := next(self.ids)), method=method, params=params)
        return number

    def request(self, method, **params):
        number = self.post(method, **params)
        response = self.receive()
        assert response["id"] == number
        return response

    def result(self, method, **params):
        return self.request(method, **params)["result"]

    def start(self, command, **arguments):
        return self.post("tools/call", name="run", arguments={"command": command} | arguments)

    def call(self, name, answers=(), **arguments):
        """The tool's result. Each question takes one of the answers, and none may be left."""
        answers = list(answers)
        self.post("tools/call", name=name, arguments=arguments)
        while "content" not in (message := self.receive()).get("result", {}):
            assert answers, message
            if self.revision == STATELESS:
                ((key, question),) = message["result"]["inputRequests"].items()
                state = message["result"]["requestState"]
                more = {"inputResponses": {key: answers.pop(0)}, "requestState": state}
                self.post("tools/call", name=name, arguments=arguments, **more)
            else:
                question = message
                self.send(id=message["id"], result=answers.pop(0))
            assert question["method"] == "elicitation/create"
            self.forms.append(question["params"])
        assert not answers
        return message["result"]

    def run(self, command, *answers, **arguments):
        return self.call("run", answers, command=command, **arguments)["structuredContent"]

    def refusal(self, name, *answers, **arguments):
        result = self.call(name, answers, **arguments)
        assert result["isError"] and "structuredContent" not in result
        return text_of(result)

    def close(self):
        """Ends the input, and returns the messages that were left."""
        result = self.process.finish()
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in (self.unread.decode() + result.stdout).splitlines()]
