"""Errors that users can cause and mend."""


class InputError(ValueError):
    """A file, name or option cannot be used; the message says why, and what to do."""
