"""What a process needs to know in order to limit itself. Windows has no such limits."""

import os
import resource


def mapped_bytes() -> int:
    """The address space that this process holds now. Only on Linux."""
    sizes = os.open("/proc/self/statm", os.O_RDONLY)
    mapped = int(os.read(sizes, 200).split()[0]) * resource.getpagesize()
    os.close(sizes)
    return mapped


def within(hard_limit: int, wanted: int) -> int:
    return wanted if hard_limit == resource.RLIM_INFINITY else min(wanted, hard_limit)
