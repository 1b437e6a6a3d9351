"""libstile through ctypes. Tests run this in a process of inside.py, which is then the host."""

import ctypes as c
import json
import os
import select

WATCH, ASK, TERMINAL, LEAVE = 1, 2, 4, 8
NO, YES, ALWAYS = range(3)
KINDS = ["denied", "question", "granted", "notice", "ended"]
Words = c.POINTER(c.c_char_p)


class Command(c.Structure):
    _fields_ = [
        ("size", c.c_size_t),
        ("argv", Words),
        ("environment", Words),
        ("folder", c.c_char_p),
        ("stdio", c.c_int * 3),
        ("flags", c.c_uint),
        ("timeout_ms", c.c_longlong),
        ("loopback", c.c_void_p),
    ]


class Event(c.Structure):
    TEXTS = ("operation", "target", "program", "remedy", "message", "json")
    _fields_ = [("kind", c.c_int), ("question", c.c_uint)]
    _fields_ += [(name, Words if name == "remedy" else c.c_char_p) for name in TEXTS]


# A sanitizer's runtime, which the commands don't need.
os.environ.pop("LD_PRELOAD", None)
lib = c.CDLL(os.environ["LIBSTILE"])
lib.stile_error.restype = c.c_char_p
for maker in ("policy_load", "policy_new", "spawn", "loopback_new"):
    getattr(lib, f"stile_{maker}").restype = c.c_void_p


class Failure(Exception):
    pass


def checked(result):
    if result in (None, -1):
        raise Failure(lib.stile_error().decode())
    return result


def failure(action):
    """The message with which the action fails, or None."""
    try:
        action()
    except Failure as error:
        return str(error)


def words(texts):
    return (c.c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))


def add(policy, *flags):
    checked(lib.stile_policy_add(policy, words(flags)))
    return policy


def load(*flags, folder=None):
    flags = (*json.loads(os.environ["LEVEL_FLAGS"]), *flags)
    return c.c_void_p(checked(lib.stile_policy_load(folder and folder.encode(), words(flags))))


def new():
    policy = c.c_void_p(checked(lib.stile_policy_new(None)))
    return add(policy, *json.loads(os.environ["LEVEL_FLAGS"]))


def loopback():
    return checked(lib.stile_loopback_new())


class Run:
    """A command whose input and output are pipes, unless `stdio` says otherwise."""

    def __init__(self, policy, command, environment=None, folder=None, **fields):
        argv = ["bash", "-c", command] if isinstance(command, str) else command
        pipes = [] if "stdio" in fields else [*os.pipe(), *os.pipe()]
        if pipes:
            self.input, self.output = open(pipes[1], "w", 1), open(pipes[2])
            fields["stdio"] = (pipes[0], pipes[3], pipes[3])
        variables = None if environment is None else words(environment)
        spec = Command(argv=words(argv), environment=variables, folder=folder and folder.encode())
        for name, value in ({"size": c.sizeof(spec)} | fields).items():
            setattr(spec, name, value)
        try:
            self.process = c.c_void_p(checked(lib.stile_spawn(policy, c.byref(spec))))
        finally:
            for end in pipes[::3]:
                os.close(end)

    def is_readable(self, timeout):
        return bool(select.select([lib.stile_event_fd(self.process)], [], [], timeout)[0])

    def event(self):
        found = c.POINTER(Event)()
        while self.is_readable(None):
            if checked(lib.stile_next_event(self.process, c.byref(found))):
                break
        event = found[0]
        texts = {name: getattr(event, name).decode() for name in Event.TEXTS if name != "remedy"}
        remedy = []
        while event.remedy[len(remedy)] is not None:
            remedy.append(event.remedy[len(remedy)].decode())
        return texts | {"kind": KINDS[event.kind], "question": event.question, "remedy": remedy}

    def until(self, kind):
        while (event := self.event())["kind"] not in (kind, "ended"):
            continue
        return event

    def answer(self, answer):
        question = self.until("question")
        checked(lib.stile_answer(self.process, question["question"], answer))
        return question

    def signal(self, number):
        checked(lib.stile_signal(self.process, number))

    def wait(self):
        return checked(lib.stile_wait(self.process))

    def free(self):
        lib.stile_process_free(self.process)

    def finish(self):
        self.input.close()
        try:
            return [self.wait(), self.output.read()]
        finally:
            self.free()


def run(*arguments, **fields):
    return Run(*arguments, **fields).finish()
