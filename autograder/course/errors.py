"""The error that a user can mend."""


class UserError(Exception):
    """A command cannot run. The message is one line that names the cause and the remedy."""
