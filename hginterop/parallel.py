"""Shares array work among the cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = min(os.cpu_count() or 1, 4)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController()


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. If the caller stops early, work that has not begun is dropped."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        # The matrix library's own threads would only fight with these.
        with _blas().limit(limits=1):
            yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
