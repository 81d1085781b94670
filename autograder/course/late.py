"""The [late] table of assignment.toml."""

from datetime import datetime

from msgspec import Struct


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    due: datetime | None = None
