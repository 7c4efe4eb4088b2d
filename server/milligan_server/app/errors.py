"""Failures that the operator can do something about."""


class OperatorError(Exception):
    """Shown as one sentence, with no traceback."""
