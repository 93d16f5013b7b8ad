"""The error that is shown to users without a traceback."""


class UserError(Exception):
    """A mistake that the user can mend. The message is one line: the cause, then the mend."""
