"""The [late] table of assignment.toml."""

import math
from datetime import datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct

from autograder.course.errors import UserError
from autograder.wording import _

Percent = Annotated[float, Meta(ge=0, le=100)]


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    due: datetime | None = None
    grace_minutes: Annotated[float, Meta(ge=0, le=1e6)] = 0
    percent: Percent = 0
    percent_per_day: Percent = 0
    max_percent: Percent = 100

    @property
    def has_penalty(self) -> bool:
        return bool(self.percent or self.percent_per_day)

    def on_clock(self, time: datetime) -> datetime:
        """A time with no zone is read on the clock of `due`."""
        return time.replace(tzinfo=self.due.tzinfo) if self.due and not time.tzinfo else time

    def time_between(self, earlier: datetime, later: datetime) -> timedelta:
        earlier, later = self.on_clock(earlier), self.on_clock(later)
        if (earlier.tzinfo is None) != (later.tzinfo is None):
            # This machine's zone would be a guess, and in a container a wrong one.
            raise UserError(
                _(
                    "The times carry a time zone and `due` under [late] in assignment.toml has "
                    "none. Add your offset from UTC, as in due = 2027-03-01T23:59:00+08:00."
                )
            )
        return later - earlier

    def days_late(self, handed_in: datetime, deadline: datetime) -> int:
        """The days begun since `deadline` and its grace."""
        overdue = self.time_between(deadline, handed_in) - timedelta(minutes=self.grace_minutes)
        return max(0, math.ceil(overdue / timedelta(days=1)))

    def share_lost(self, days_late: int) -> float:
        if days_late == 0:
            return 0
        return min(self.percent + self.percent_per_day * days_late, self.max_percent) / 100
