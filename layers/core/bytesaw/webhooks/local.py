"""Sending from the command line. Each destination has its own workers, so none waits for another."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import httpx
from msgspec.structs import replace

from bytesaw.events import now
from bytesaw.secrets import SecretError
from bytesaw.webhooks import body, request
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import Message, Undeliverable, back_off
from bytesaw.webhooks.outbox import Outbox

_FIRST_DELAY = 2  # someone is waiting, so it is shorter than the stack's
_MOST_UNANSWERED = 3  # unanswered events for each worker, after which the rest are kept untried


@dataclass
class Sending:
    destination: str
    sent: int = 0
    earlier: int = 0
    failed: int = 0
    reason: str = ""  # of the first failure


def deliver(
    outbox: Outbox, messages: Mapping[Webhook, Iterator[Message]], on_each: Callable[[], None] = lambda: None
) -> list[Sending]:
    """Every message ends up accepted, or kept in the outbox."""

    async def everything() -> list[Sending]:
        # Name look-ups share these threads, and one destination's must not use them up.
        threads = 1 + 8 * sum(each.concurrency for each in messages)
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(threads))
        return await asyncio.gather(*(_Sender(outbox, each).run(messages[each], on_each) for each in messages))

    return asyncio.run(everything())


class _Sender:
    def __init__(self, outbox: Outbox, webhook: Webhook) -> None:
        self.outbox = outbox
        self.webhook = webhook
        self.sending = Sending(webhook.name)
        # Events in a row that failed, and that got no answer. Past a limit, later events are not retried, or not tried.
        self.refused = 0
        self.unanswered = 0

    async def run(self, messages: Iterator[Message], on_each: Callable[[], None]) -> Sending:
        async def work(http: httpx.AsyncClient) -> None:
            for message in messages:
                await self._send_or_keep(http, message)
                on_each()

        async with request.client(self.webhook) as http:
            await asyncio.gather(*(work(http) for _ in range(self.webhook.concurrency)))
        return self.sending

    async def _send_or_keep(self, http: httpx.AsyncClient, message: Message) -> None:
        outbox, content, attempts = self.outbox, None, 0
        if message.reason is None and await asyncio.to_thread(outbox.is_accepted, self.webhook, message):
            self.sending.earlier += 1
            return
        try:
            content = await asyncio.to_thread(
                lambda: outbox.kept_body(message) or body.build(message.event, outbox.store)
            )
            attempts, reason = await self._try(http, message.key, content)
        except Undeliverable as error:
            reason = str(error)
        if reason is None:
            await asyncio.to_thread(outbox.accept, self.webhook, message)
            self.sending.sent += 1
            return
        failed = replace(message, attempts=message.attempts + attempts, reason=reason, failed_at=now())
        await asyncio.to_thread(outbox.keep, failed, content)
        self.sending.failed += 1
        self.sending.reason = self.sending.reason or reason

    async def _try(self, http: httpx.AsyncClient, key: str, content: bytes) -> tuple[int, str | None]:
        """How many requests were made, and why the last one failed."""
        webhook, given, attempts = self.webhook, await asyncio.to_thread(lambda: self._credentials), 1
        if isinstance(given, str):
            return 0, given
        if self.unanswered >= _MOST_UNANSWERED * webhook.concurrency:
            return 0, "not tried, because the receiver had stopped answering"
        first = _FIRST_DELAY if webhook.retry_delay is None else webhook.retry_delay
        while refusal := await request.post(http, webhook, given, key, content):
            if attempts > webhook.retries or self.refused >= webhook.concurrency:
                self.refused += 1
                self.unanswered = 0 if refusal.status else self.unanswered + 1
                return attempts, refusal.reason
            await asyncio.sleep(back_off(first, attempts, refusal.retry_after))
            attempts += 1
        self.refused = self.unanswered = 0
        return attempts, None

    @cached_property
    def _credentials(self) -> request.Credentials | str:
        """The credentials, or why there are none. Fetched late, so a run with nothing to send needs no secret."""
        try:
            return request.credentials(self.webhook)
        except (SecretError, Undeliverable) as error:
            return str(error).rstrip(".")
