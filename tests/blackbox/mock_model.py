"""A scripted model provider on the loopback, for both wires.

A reply is a dict, such as those that `say` and `call` make:

    text, reasoning, calls   what the model sends; a call is (name, arguments) or has an id third
    items                    further items of the Responses wire, as they are
    usage                    the input tokens to report
    status, body, headers    an HTTP error in place of a stream; further headers
    events                   the whole stream, as bytes or as a list of JSON objects
    cut                      hang up before the last events
    hold                     a threading.Event to wait for before the last events

As a program it serves the replies in a JSON file over and over, and prints its port.
"""

import itertools
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NUMBERS = itertools.count(1)


def say(text, **more):
    return {"text": text, **more}


def call(name, **arguments):
    return {"calls": [(name, arguments)]}


def run(script, **arguments):
    return call("exec_command", cmd=script, **arguments)


def patch(*lines):
    return call("apply_patch", input="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def pieces(text):
    return [text[start:][:7] for start in range(0, len(text), 7)]


def calls_of(reply):
    for name, arguments, *given in reply.get("calls", []):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield given[0] if given else f"call_{next(NUMBERS)}", name, text


def responses_stream(reply):
    """The events of the reply's content, and those that end it."""
    items = list(reply.get("items", []))
    if "reasoning" in reply:
        summary = [{"type": "summary_text", "text": reply["reasoning"]}]
        items.append({"type": "reasoning", "summary": summary, "encrypted_content": "sealed"})
    if "text" in reply:
        content = [{"type": "output_text", "text": reply["text"]}]
        items.append({"type": "message", "role": "assistant", "content": content})
    for id, name, text in calls_of(reply):
        items.append({"type": "function_call", "call_id": id, "name": name, "arguments": text})
    texts = pieces(reply.get("text", ""))
    events = [{"type": "response.output_text.delta", "delta": text} for text in texts]
    events += [{"type": "response.output_item.done", "item": item} for item in items]
    tokens = reply.get("usage", 100)
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    return events, [{"type": "response.completed", "response": {"id": "r", "usage": usage}}]


def chat_stream(reply):
    deltas = [{"reasoning_content": text} for text in pieces(reply.get("reasoning", ""))]
    deltas += [{"content": text} for text in pieces(reply.get("text", ""))]
    for index, (id, name, text) in enumerate(calls_of(reply)):
        parts = [{"id": id, "function": {"name": name}}]
        parts += [{"function": {"arguments": piece}} for piece in pieces(text)]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    usage = {"prompt_tokens": reply.get("usage", 100), "completion_tokens": 10}
    ending = [{"choices": [{"delta": {}, "finish_reason": "stop"}]}, {"usage": usage}, "[DONE]"]
    return [{"choices": [{"delta": delta}]} for delta in deltas], ending


def encoded(events):
    if isinstance(events, bytes):
        return events
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    return "".join(f"data: {line}\n\n" for line in lines).encode()


class Request:
    """What was asked, in a form that is the same on both wires."""

    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        self.is_chat = "/chat/completions" in path
        self.text = json.dumps(body, ensure_ascii=False)
        self.instructions = body.get("instructions")
        self.messages, self.outputs, self.unanswered = [], [], []
        for item in body["messages" if self.is_chat else "input"]:
            self.take(item)
        tools = (tool.get("function", tool) for tool in body.get("tools", []))
        self.tools = {tool.get("name", tool.get("type")): tool for tool in tools}

    def take(self, item):
        content = item.get("content") or ""
        if item.get("role") == "system":
            self.instructions = content
        elif item.get("role") == "tool" or item.get("type") == "function_call_output":
            self.unanswered.remove(item.get("tool_call_id") or item["call_id"])
            self.outputs.append(item.get("output", content))
        elif item.get("type") == "function_call":
            self.unanswered.append(item["call_id"])
        elif "role" in item:
            if self.unanswered:
                raise ValueError(f"a message comes before the output of {self.unanswered}")
            text = content if self.is_chat else "".join(part.get("text", "") for part in content)
            self.messages.append((item["role"], text))
            for each in item.get("tool_calls", []):
                json.loads(each["function"]["arguments"])
                self.unanswered.append(each["id"])


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def next_reply(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, self.headers, json.loads(body))
        if request.unanswered:
            raise ValueError(f"no output for {request.unanswered}")
        server = self.server
        is_review = self.headers.get("x-openai-subagent") == "guardian"
        (server.reviewed if is_review else server.requests).append(request)
        reply = next(server.verdicts if is_review else server.replies)
        return request, reply(request) if callable(reply) else reply

    def send(self, data):
        if data:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def do_POST(self):
        try:
            request, reply = self.next_reply()
        except (ValueError, KeyError, StopIteration) as fault:
            self.server.faults.append(repr(fault))
            reply = {"status": 400, "body": {"error": {"message": repr(fault)}}}
        self.send_response(reply.get("status", 200))
        kind = "application/json" if "status" in reply else "text/event-stream"
        headers = {"Content-Type": kind, "Transfer-Encoding": "chunked"}
        for name, value in (headers | reply.get("headers", {})).items():
            self.send_header(name, value)
        self.end_headers()
        if "status" in reply:
            content, ending = json.dumps(reply.get("body", {})).encode(), b""
        elif "events" in reply:
            content, ending = reply["events"], b""
        else:
            content, ending = (chat_stream if request.is_chat else responses_stream)(reply)
        self.send(encoded(content))
        if "hold" in reply:
            reply["hold"].wait()
        self.close_connection = reply.get("cut", False)
        if not self.close_connection:
            self.send(encoded(ending))
            self.wfile.write(b"0\r\n\r\n")


class Model(ThreadingHTTPServer):
    """A reply in a script may also be a function that makes one from the Request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.reviewed, self.faults = [], [], []
        self.replies = self.verdicts = iter(())

    def handle_error(self, *_):
        if not isinstance(fault := sys.exc_info()[1], ConnectionError):
            self.faults.append(repr(fault))

    def script(self, *replies):
        self.replies = iter(replies)

    def review(self, *outcomes):
        verdicts = ({"outcome": each, "rationale": f"verdict: {each}"} for each in outcomes)
        self.verdicts = (say(json.dumps(verdict)) for verdict in verdicts)

    @property
    def outputs(self):
        """Those of all calls, as the last request had them."""
        return self.requests[-1].outputs


if __name__ == "__main__":
    with Model() as model, open(sys.argv[1]) as script:
        model.replies = itertools.cycle(json.load(script))
        print(model.server_port, flush=True)
        model.serve_forever()
