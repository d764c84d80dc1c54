"""Progress of long work. Whoever started the work listens, and may stop it by raising."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

Listener = Callable[[str, float], None]
"""Called with a task's label and the share of it that is done."""

QUIET_SECONDS = 1.0

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_outer: ContextVar[Callable[[float], None] | None] = ContextVar("outer", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send progress to `listener` in place of the terminal."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def task(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Give a function to call with each amount of work done. Call it often: that is also where work is cancelled.

    A task inside another shows no bar of its own, but keeps the outer one alive and open to cancelling.
    """
    if outer := _outer.get():
        yield lambda _: outer(0)
        return
    with ExitStack() as stack:
        listener = _listener.get() or _terminal_bar(stack)
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            listener(label, min(done / total, 1.0) if total else 1.0)

        stack.callback(_outer.reset, _outer.set(advance))
        yield advance


def tell(notes: Iterable[str]) -> None:
    """Give notes to a script's user, through the logger "hginterop"."""
    for note in dict.fromkeys(notes):
        logging.getLogger("hginterop").warning("Note: %s", note)


def _terminal_bar(stack: ExitStack) -> Listener:
    """A bar on standard error that appears only once the work has proved slow."""
    start = time.monotonic()
    bar: Any = None

    def show(label: str, share: float) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - start > QUIET_SECONDS and sys.stderr.isatty():
            from tqdm import tqdm

            shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
            bar = stack.enter_context(tqdm(total=1.0, desc=label, leave=False, bar_format=shape, miniters=0))
        if bar is not None:
            bar.update(share - bar.n)

    return show
