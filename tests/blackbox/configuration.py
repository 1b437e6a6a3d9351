"""Ways to lay out configuration files, and to ask stile what it makes of them."""

import json
import shlex

from harness import OK, STILE, output, put

# Makes a mount in a mount namespace, and restores the caller's identity.
WITH_OWN_MOUNT = """\
#!/bin/sh
mount={mount}' && exec "$@"'
[ "$(id -u)" = 0 ] && exec unshare -m sh -c "$mount" sh {stile} "$@"
exec unshare -rm sh -c "$mount" sh unshare --map-user="$(id -u)" --map-group="$(id -g)" \\
    {stile} "$@"
"""


def mount_for_stile(box, *arguments):
    """From now on, stile starts where `mount` has been run with these arguments."""
    mount = shlex.quote(shlex.join(["mount", *arguments]))
    script = WITH_OWN_MOUNT.format(mount=mount, stile=shlex.quote(str(STILE)))
    box.stile = put(box.root / "stile-with-own-mount", script)
    box.stile.chmod(0o755)


def user_file(box, text, name="config.toml"):
    return put(box.home / ".codex" / name, text)


def project_file(folder, text, name="config.toml"):
    return put(folder / ".codex" / name, text)


def system_file(box, name, text):
    file_in_etc(box, f"codex/{name}", text)


def accounts(box, **users):
    """Replaces /etc/passwd. Each user is an id and a home."""
    lines = (f"{name}:x:{id}:{id}::{home}:/bin/sh\n" for name, (id, home) in users.items())
    file_in_etc(box, "passwd", "".join(lines))


def file_in_etc(box, name, text):
    etc = box.root / "etc"
    put(etc / name, text)
    # stile has no switch that moves /etc/codex, since that would lift the requirements.
    mount_for_stile(box, "-t", "overlay", "overlay", "-o", f"ro,lowerdir={etc}:/etc", "/etc")


def trusting(folder, level="trusted"):
    return f'[projects."{folder}"]\ntrust_level = "{level}"\n'


def sets(**variables):
    lines = "".join(f'{name} = "{value}"\n' for name, value in variables.items())
    return f"[shell_environment_policy.set]\n{lines}"


def profile(filesystem, extends=":workspace", more=""):
    base = f'extends = "{extends}"\n' if extends else ""
    return (
        f'default_permissions = "p"\n[permissions.p]\n{base}{more}\n'
        f"[permissions.p.filesystem]\n{filesystem}\n"
    )


def variables(box, *flags, **options):
    text = output(box.run(["/usr/bin/env", "-0"], *flags, **options))
    return dict(entry.split("=", 1) for entry in text.split("\0") if entry)


def explain(box, *arguments, **options):
    return json.loads(output(box.cli("config", "explain", "--json", *arguments, **options)))


def doctor(box, *flags, **options):
    result = box.cli("doctor", "--json", *flags, **options)
    document = json.loads(result.stdout)
    assert result.returncode == (document["overallStatus"] == "fail")
    return document["checks"]


def effective(box, key, *flags, **options):
    (entry,) = explain(box, key, *flags, **options)["values"]
    return entry["value"]


def notices(box, *flags, **options):
    result = box.run(["true"], *flags, **options)
    output(result)
    return result.stderr


def can_read(box, path, *flags, **options):
    outcome, text = box.ask(f"open({str(path)!r}).read()", *flags, **options)
    return outcome == OK and text == path.read_text()


def check(box, *arguments):
    result = box.cli("check", "--json", *arguments)
    answer = json.loads(result.stdout)
    assert result.returncode == (0 if answer["allowed"] else 1)
    return answer
