"""Data as an ordered list of pieces, so that no algorithm needs to know where they are kept."""

from collections.abc import Callable, Iterable, Iterator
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

    def map(self, function: Callable[..., R], *arguments: Any) -> list[R]:
        """Return `function(piece, *arguments)` for each piece, in order. Keep results small."""
        return [function(piece, *arguments) for piece in self]

    def transform(self, function: Callable[..., R], *arguments: Any) -> "Chunks[R]":
        """Like `map`, but the results stay where the pieces are, and may be as large."""
        return Chunks(self.map(function, *arguments))


def load(loaders: Iterable[Callable[[], T]]) -> Chunks[T]:
    """Call each loader where its piece is to be kept."""
    return Chunks(loader() for loader in loaders)
