"""Works out each transaction's setup from the options: its partnership, its guide, and how it is cut."""

import re
from functools import lru_cache

from bytesaw import ids
from bytesaw.errors import UsageError
from bytesaw.jobs.fragment.options import Options, Partnership, Profile, TransactionSetting
from bytesaw.jobs.fragment.plan import Setup, Transaction
from bytesaw.x12.grammar.no_guide import SEGMENTS_LOOP, NoGuideTable
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.model import Guide
from bytesaw.x12.guides.outline import Outline
from bytesaw.x12.syntax.envelopes import Envelope, Party


class Setups:
    def __init__(self, options: Options, encoding: str) -> None:
        self._options = options
        self._encoding = encoding
        self._setup = lru_cache(maxsize=1024)(self._work_out)
        self._guide = lru_cache(maxsize=1024)(self._find_guide)

    def choose(self, envelope: Envelope, set_id: str, release: str) -> Setup:
        return self._setup(envelope.sender, envelope.receiver, set_id, release)

    def table(self, transaction: Transaction) -> Table:
        setup = transaction.setup
        return _table(self._guide(setup.guide, transaction.set, transaction.release), setup.loop)

    def demands(self) -> set[str]:
        """The options that some transaction must have a use for."""
        return {name for name in ("guide", "loop") if self._options.insist and getattr(self._options, name)}

    def demands_met(self, setup: Setup) -> set[str]:
        return {name for name in self.demands() if getattr(setup, name) == getattr(self._options, name)}

    def refuse_unmet(self, demands: set[str]) -> None:
        if "guide" in demands:
            raise UsageError(f"The guide is for the {self._default_guide_set()}, and the source has none.")
        if "loop" in demands:
            raise UsageError(f"No transaction in the source has a repeating loop {self._options.loop} in its guide.")

    def _work_out(self, sender: Party, receiver: Party, set_id: str, release: str) -> Setup:
        options = self._options
        partnership = self._partnership(sender, receiver)
        partnership_id = partnership.id or f"{partnership.sender}_{partnership.receiver}"
        setting = next((each for each in partnership.transactions if each.set == set_id), TransactionSetting(set_id))
        own_guide = setting.guide or (options.guide if self._default_guide_set() == set_id else None)
        guide = self._guide(own_guide, set_id, release)

        loop = None
        by_default = options.fragments or setting.loop is not None
        if by_default if setting.fragments is None else setting.fragments:
            loop = self._loop(guide, setting.loop) if guide else SEGMENTS_LOOP
        batch_size = setting.batch_size or options.batch_size
        guide_id = own_guide or (catalog.id_of(guide) if guide else None)
        fingerprint = ids.digest(
            options.guides.get(own_guide or "", guide_id), loop, batch_size, self._encoding, options.to
        )
        return Setup(
            partnership_id,
            partnership.sender,
            partnership.receiver,
            setting.id or f"{partnership_id}_{set_id}",
            guide_id,
            own_guide,
            loop,
            batch_size,
            fingerprint[:16],
        )

    def _loop(self, guide: Guide, own: str | None) -> str | None:
        # One loop is named for the whole source, which may hold other sets too. Those keep their own.
        general = self._options.loop
        return own or (general if general and Outline(guide, None).matching(general) else guide.fragment_on)

    def _partnership(self, sender: Party, receiver: Party) -> Partnership:
        senders, receivers = self._profile_ids(sender), self._profile_ids(receiver)
        for partnership in self._options.partnerships:
            if partnership.sender in senders and partnership.receiver in receivers:
                return partnership
        return Partnership(senders[0], receivers[0])

    def _profile_ids(self, party: Party) -> list[str]:
        found = [profile.id for profile in self._options.profiles if _describes(profile, party)]
        return found or [re.sub(r"\s+", "-", party.id.lower())]

    def _default_guide_set(self) -> str | None:
        guide = self._options.guide
        return catalog.parse(self._options.guides[guide], guide)[0].transaction_set if guide else None

    def _find_guide(self, own: str | None, set_id: str, release: str) -> Guide | None:
        if own:
            return catalog.nearest(catalog.parse(self._options.guides[own], own), release)
        return catalog.find(set_id, release)


def _describes(profile: Profile, party: Party) -> bool:
    pairs = (
        (profile.isa_id, party.id),
        (profile.qualifier, party.qualifier),
        (profile.application_code, party.application_code),
    )
    return all(wanted is None or wanted.strip().casefold() == found.casefold() for wanted, found in pairs)


@lru_cache(maxsize=64)
def _table(guide: Guide | None, loop: str | None) -> Table:
    return Table(guide, loop) if guide else NoGuideTable(loop)
