"""tqdm with no bars. Nobody watches a child, and a mark must not hang on tqdm being installed."""

from collections.abc import Iterable, Iterator
from typing import Any, Self


class Silent:
    """Serves as the package, its modules and a bar: any other method does nothing."""

    __all__ = ("tqdm", "trange")

    def __init__(self, iterable: Iterable[Any] | None = None, *_: object, **__: object) -> None:
        self.iterable = () if iterable is None else iterable

    def __call__(self, *arguments: Any, **named: Any) -> "Silent":
        return Silent(*arguments, **named)

    def trange(self, *bounds: int, **_: object) -> "Silent":
        return Silent(range(*bounds))

    tnrange = trange

    def __getattr__(self, name: str) -> "Silent":
        return Silent()

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is no bar to close."""
