"""Measures stile beside other sandboxes. Run it as scripts/bench."""


class BenchError(Exception):
    """A failure whose message is meant for the user."""
