"""Long work says how far it is, and whichever front is listening shows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from covey.text import Text

Listener = Callable[[Text, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def tell(stage: Text, fraction: float | None = None) -> None:
    """Report the current stage. A listener may raise here, which is how a run is cancelled."""
    if listener := _listener.get():
        listener(stage, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
