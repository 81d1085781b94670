"""Why a file cannot be unpacked, and whether the fault is the file's or this machine's."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.course.errors import UserError
from autograder.wording import N_, Message, _, message

DAMAGED = N_("{name} is damaged, incomplete or not an archive.")
EMPTY = N_("{name} is empty.")
NO_RAR_READER = N_(
    "{name} is a RAR archive, which cannot be read on this kind of computer. "
    "It has to be unpacked with another program first."
)
PASSWORD = N_("{name} is password-protected.")
TOO_LARGE = N_("{name} unpacks to more than the size limit.")
TOO_MANY_ENTRIES = N_("{name} lists more entries than the limit.")
UNREADABLE = N_("{name} cannot be read ({cause}).")
UNSUPPORTED = N_("{name} uses a kind of compression that is not supported.")

# This machine ran out of something. No student answers for that.
SHORTAGES = {
    errno.EAGAIN,
    errno.EDQUOT,
    errno.EFBIG,
    errno.EMFILE,
    errno.ENFILE,
    errno.ENOMEM,
    errno.ENOSPC,
    errno.EROFS,
}


class Refused(Exception):
    """A file cannot be unpacked. Whoever catches this knows the `{name}` that it goes by."""

    def __init__(self, sentence: str, **values: object) -> None:
        super().__init__(sentence)
        self.sentence, self.values = sentence, values

    def about(self, name: object) -> Message:
        return message(self.sentence, name=name, **self.values)


class OverLimit(Refused):
    """It passes a limit, or is unsafe to unpack."""


class Shortage(Exception):
    """The disk is full, or the like. Its argument is the system's own wording."""


@contextmanager
def refusing() -> Iterator[None]:
    """Whatever a library raises on a bad archive becomes a `Refused`, or a `Shortage`."""
    try:
        yield
    except (Refused, Shortage):
        raise
    except NotImplementedError as error:
        raise Refused(UNSUPPORTED) from error
    except Exception as error:
        # A locale that cannot spell a file's name is this machine's fault too.
        if isinstance(error, UnicodeEncodeError) and sys.getfilesystemencoding() != "utf-8":
            raise
        code = error.errno if isinstance(error, OSError) else None
        if code is not None and code in SHORTAGES:
            raise Shortage(os.strerror(code)) from error
        if code in (errno.EACCES, errno.ENAMETOOLONG, errno.ENOENT):
            raise Refused(UNREADABLE, cause=os.strerror(code)) from error
        raise Refused(DAMAGED) from error


def out_of_room(cause: object) -> UserError:
    return UserError(
        _(
            "Cannot unpack the hand-ins: {cause}. Make room, or point TMPDIR at another disk, "
            "and run again.",
            cause=cause,
        )
    )
