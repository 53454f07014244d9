"""Shares out what is scarce, so that no caller can hold all of it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

from memory.predicates.throttles import Threads

T = TypeVar("T")


class PerCaller:
    """A semaphore for each caller, for as long as a request of theirs uses it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._semaphores: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def __getitem__(self, caller: str) -> asyncio.Semaphore:
        return self._semaphores.setdefault(caller, asyncio.Semaphore(self._most))


class FairPool:
    """Its threads last, and so do their database connections."""

    def __init__(self, name: str, threads: Threads) -> None:
        self._executor = ThreadPoolExecutor(threads.in_all, name)
        self._share = PerCaller(threads.for_one_caller)

    async def run(self, caller: str, work: Callable[[], T]) -> T:
        async with self._share[caller]:
            return await asyncio.get_running_loop().run_in_executor(self._executor, work)
