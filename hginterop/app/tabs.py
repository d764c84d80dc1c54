"""What the server remembers for each browser tab. It is all in memory, so no upload is left on disk."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from hginterop import progress

IDLE_SECONDS = 30 * 60
MOST_TABS = 8

Result = TypeVar("Result")


class Superseded(BaseException):
    """Stops work that was cancelled or replaced. Like Ctrl-C, it must get past any handler of errors."""


class Tab:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.download: tuple[str, bytes] | None = None
        self.progress: dict[str, object] = {}
        self._turn = self._files_turn = 0
        self._results: dict[str, tuple[Hashable, Any]] = {}
        self._busy = threading.Lock()

    def supersede(self, turn: int) -> None:
        """Stop the work of every earlier turn. The page numbers its requests, since they may arrive in any order."""
        self._turn = max(self._turn, turn)

    def close(self) -> None:
        self.supersede(2**63)

    @contextmanager
    def working(self, turn: int) -> Iterator[None]:
        """Have the tab to oneself, until a later turn comes."""

        def listen(label: str, share: float) -> None:
            if self._turn > turn:
                raise Superseded
            self.progress = {"label": label, "share": share}

        self.supersede(turn)
        with self._busy, progress.listening(listen):
            listen("Working", 0)
            yield

    def receive(self, turn: int, name: str, content: bytes) -> None:
        """Keep a file. The files of one turn go together, and replace all that came before."""
        with self.working(turn):
            earlier = self.files if turn == self._files_turn else {}
            self.files, self._files_turn = {**earlier, name: content}, turn
            self._results, self.download = {}, None

    def remembered(self, kind: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """The latest result of that kind, computed again only if `key` has changed."""
        if kind not in self._results or self._results[kind][0] != key:
            self._results[kind] = (key, compute())
        result: Result = self._results[kind][1]
        return result


class Tabs:
    """The open tabs. One that is closed, idle or crowded out is forgotten; its page can send the file again."""

    def __init__(self) -> None:
        self._tabs: dict[Hashable, tuple[Tab, threading.Timer]] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._tabs)

    def get(self, key: Hashable, create: bool = False) -> Tab | None:
        with self._lock:
            if key in self._tabs:
                tab, timer = self._tabs.pop(key)
                timer.cancel()
            elif create:
                tab = Tab()
            else:
                return None
            timer = threading.Timer(IDLE_SECONDS, self.close, [key])
            timer.daemon = True
            timer.start()
            self._tabs[key] = (tab, timer)
            if len(self._tabs) > MOST_TABS:
                self.close(next(iter(self._tabs)))
            return tab

    def close(self, key: Hashable) -> None:
        with self._lock:
            if key in self._tabs:
                tab, timer = self._tabs.pop(key)
                timer.cancel()
                tab.close()
