"""Shares array work among the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = min(os.cpu_count() or 1, 4)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController()


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Items are taken only a little ahead of the results, so a long stream needs little memory."""
    stream = iter(items)
    first = list(islice(stream, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    # The matrix library's own threads would only fight with these.
    with _blas().limit(limits=1), ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Result]] = deque()
        for item in chain(first, stream):
            running.append(pool.submit(work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
