"""Waiting for several things at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, as soon as that is ready. Once the caller stops, no more work starts."""
    # Unlike concurrent.futures, this pool does not hold an interrupt up until its calls end.
    from multiprocessing.pool import ThreadPool

    with ThreadPool(max(1, min(jobs, len(items)))) as pool:
        yield from pool.imap_unordered(lambda item: (item, work(item)), items)
