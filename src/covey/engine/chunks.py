"""Data as an ordered list of pieces, so that no algorithm needs to know where they are kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Chunks(Generic[T]):
    """Pieces of a table or an array. Functions applied to them must be pure and picklable."""

    def __init__(self, pieces: Iterable[T]) -> None:
        self._pieces = list(pieces)

    def __len__(self) -> int:
        return len(self._pieces)

    def __iter__(self) -> Iterator[T]:
        """Fetch the pieces one at a time."""
        return iter(self._pieces)

    @property
    def in_memory(self) -> bool:
        """Whether the pieces are in this process, and few enough to be joined into one."""
        return True

    def map(
        self, function: Callable[..., R], *arguments: Any, each: Sequence[Any] | None = None
    ) -> list[R]:
        """Return `function(piece, *arguments)` for each piece, in order. Keep results small.

        `each` holds one more argument per piece, which is passed last.
        """
        extras = [()] * len(self) if each is None else [(extra,) for extra in each]
        return [
            function(piece, *arguments, *extra) for piece, extra in zip(self, extras, strict=True)
        ]

    def transform(
        self, function: Callable[..., R], *arguments: Any, each: Sequence[Any] | None = None
    ) -> "Chunks[R]":
        """Like `map`, but the results stay where the pieces are, and may be as large."""
        return Chunks(self.map(function, *arguments, each=each))


def load(loaders: Iterable[Callable[[], T]]) -> Chunks[T]:
    """Call each loader where its piece is to be kept."""
    return Chunks(loader() for loader in loaders)
