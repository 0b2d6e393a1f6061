"""A capped set of connections that are reused, each with as many files in flight as it can carry."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from bytesaw.delivery.destination import NoLogin
from bytesaw.delivery.remote import Lost, Remote
from bytesaw.servers.credentials import Refused
from bytesaw.servers.server_url import Account

T = TypeVar("T")

PAUSES = (0.2, 1.0, 4.0)  # seconds before each new try, while nothing gets through
SILENCE_SECONDS = 120.0


class Connections:
    def __init__(self, account: Account, connect: Callable[[], Awaitable[Remote]], cap: int) -> None:
        self._account, self._open = account, connect
        self._cap = cap
        self._sessions: list[Remote] = []
        self._heard = 0.0
        self._trouble = ""

    async def each(
        self, values: Iterable[T], action: Callable[[Remote, T], Awaitable[None]], singly: bool = False
    ) -> None:
        """Call `action` on every value. It is done again for those whose connection was lost."""
        queue = deque(values)
        pauses = iter(PAUSES)
        while waiting := len(queue):
            await self._connect(1 if singly else waiting)
            sessions = self._sessions[:1] if singly else self._sessions * self._files_at_once()
            await self._watch([asyncio.create_task(self._drain(each, queue, action)) for each in sessions[:waiting]])
            if len(queue) < waiting:
                pauses = iter(PAUSES)
            elif (pause := next(pauses, None)) is not None:
                await asyncio.sleep(pause)
            else:
                raise NoLogin(f"Cannot reach {self._account}: {self._trouble}.")

    def heard(self) -> None:
        """A long action says that the server is still answering."""
        self._heard = time.monotonic()

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._sessions))

    def _files_at_once(self) -> int:
        return self._sessions[0].files_at_once if self._sessions else 0

    async def _connect(self, wanted: int) -> None:
        while len(self._sessions) < min(self._cap, wanted):
            try:
                self._sessions.append(await self._open())
            except (Refused, Lost) as error:
                if self._sessions:
                    self._cap = len(self._sessions)  # the server allows no more
                elif isinstance(error, Refused):
                    raise NoLogin(str(error)) from None
                self._trouble = str(error)
                return

    async def _drain(self, session: Remote, queue: deque[T], action: Callable[[Remote, T], Awaitable[None]]) -> None:
        while queue and session in self._sessions:
            value = queue.popleft()
            try:
                await action(session, value)
                self.heard()
            except Lost as error:
                queue.append(value)
                self._drop(session, str(error))

    async def _watch(self, tasks: list[asyncio.Task[None]]) -> None:
        """Wait for the tasks. A server can answer keepalives and nothing else, so silence ends its connections."""
        self.heard()
        for task in tasks:
            # Only the first error is raised. Reading the others keeps asyncio from printing them.
            task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        try:
            while tasks:
                done, running = await asyncio.wait(tasks, timeout=SILENCE_SECONDS / 4, return_when="FIRST_EXCEPTION")
                tasks = list(running)
                for task in done:
                    task.result()
                if time.monotonic() - self._heard > SILENCE_SECONDS:
                    for session in list(self._sessions):
                        self._drop(session, "it stopped answering")
        finally:
            for task in tasks:
                task.cancel()

    def _drop(self, session: Remote, reason: str) -> None:
        if session in self._sessions:
            self._sessions.remove(session)
            self._trouble = reason
            session.abort()
