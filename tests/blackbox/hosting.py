"""Starts programs that use libstile."""

import functools
import json
import re
import subprocess

from harness import BUILD, HERE, INSIDE

LIBRARY = BUILD / "libstile.so.0"


@functools.cache
def sanitizer():
    """The runtime that a sanitized library needs to be loaded first, or None."""
    found = re.search(r"/\S*libasan\S*", subprocess.check_output(["ldd", LIBRARY], text=True))
    return found and found[0]


def host_variables(box):
    level = json.dumps(["--level", box.level] if box.level else [])
    preload = {"LD_PRELOAD": sanitizer(), "ASAN_OPTIONS": "detect_leaks=0"} if sanitizer() else {}
    return {"LIBSTILE": LIBRARY, "LEVEL_FLAGS": level} | preload


def start_host(box, env=None, prefix=(), **options):
    """A session of inside.py, outside the sandbox, with all of libstile.py in scope."""
    host = box.spawn([*prefix, *INSIDE], env=host_variables(box) | (env or {}), **options)
    host.value(f"exec(read({str(HERE / 'libstile.py')!r}), globals())")
    return host


def answer_once(box, script, answer, *flags, **options):
    """Runs a script that is asked about one step. Returns the question, the status and output."""
    host = start_host(box, **options)
    host.value(f"r = Run(load(*{flags!r}), {script!r}, flags=ASK)")
    return host.value(f"r.answer({answer})"), *host.value("r.finish()")
