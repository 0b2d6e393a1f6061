"""Works out each transaction's setup from the options: its partnership, its guide, and how it is cut."""

import re
from collections import defaultdict
from functools import lru_cache

from bytesaw import ids
from bytesaw.errors import UsageError
from bytesaw.jobs.fragment.options import Options, Partnership, Profile, TransactionSetting
from bytesaw.jobs.fragment.plan import UNKNOWN, Setup, Transaction
from bytesaw.x12.grammar.no_guide import SEGMENTS_LOOP, NoGuideTable
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.model import COMPOSITE, Guide
from bytesaw.x12.guides.outline import Outline
from bytesaw.x12.syntax.bare import Divisible
from bytesaw.x12.syntax.envelopes import NOBODY, Envelope, Party
from bytesaw.x12.writing.acknowledgments import FUNCTIONAL_CODE, AckSet, usual_set


class Setups:
    def __init__(self, options: Options, encoding: str) -> None:
        self._options = options
        self._encoding = encoding
        self._setup = lru_cache(maxsize=1024)(self._work_out)
        self._guide = lru_cache(maxsize=1024)(self._find_guide)
        self._partnership = lru_cache(maxsize=1024)(self._find_partnership)

    def choose(self, envelope: Envelope, set_id: str, release: str) -> Setup:
        return self._setup(envelope.sender, envelope.receiver, set_id, release)

    def partnership(self, envelope: Envelope) -> Partnership:
        return self._partnership(envelope.sender, envelope.receiver)

    def ack_set(self, envelope: Envelope) -> AckSet | None:
        """What answers the group, if anything does. Nothing answers an answer, or a source with no envelope."""
        if envelope.functional_code == FUNCTIONAL_CODE or not (envelope.interchange_control or envelope.sender.id):
            return None
        own = self.partnership(envelope).ack
        ack = self._options.ack if own is None else own
        return usual_set(envelope) if ack is True else ack or None

    def table(self, transaction: Transaction) -> Table:
        setup = transaction.setup
        # A scan that found no guide stands, even if the set has gained one since.
        guide = self._guide(setup.guide, transaction.set, transaction.release) if setup.guide_id else None
        return _table(guide, setup.loop)

    def divisible(self, set_id: str, release: str) -> dict[str, frozenset[Divisible]]:
        """Where a transaction with no envelope may show its component and repetition separators."""
        return _divisible(self._guide(self._setup(NOBODY, NOBODY, set_id, release).guide, set_id, release))

    def demands(self) -> set[str]:
        """The options that some transaction must have a use for."""
        return {name for name in ("guide", "loop") if self._options.insist and getattr(self._options, name)}

    def demands_met(self, setup: Setup) -> set[str]:
        return {name for name in self.demands() if getattr(setup, name) == getattr(self._options, name)}

    def refuse_unmet(self, demands: set[str]) -> None:
        if "guide" in demands:
            guides = self._own(self._options.guide)
            conventions = sorted({catalog.convention_of(guide.release) or "" for guide in guides})
            kind = f"{guides[0].transaction_set} {' or '.join(conventions) if all(conventions) else ''}".strip()
            raise UsageError(f"The guide is for the {kind}, and the source has none.")
        if "loop" in demands:
            raise UsageError(f"No transaction in the source has a repeating loop {self._options.loop} in its guide.")

    def _work_out(self, sender: Party, receiver: Party, set_id: str, release: str) -> Setup:
        options = self._options
        partnership = self._partnership(sender, receiver)
        partnership_id = partnership.name
        setting = self._setting(partnership, set_id, release)
        fits = any(each.transaction_set == set_id for each in catalog.taking(self._own(options.guide), release))
        own_guide = setting.guide or (options.guide if fits else None)
        guide = self._guide(own_guide, set_id, release)

        loop = None
        by_default = options.fragments or setting.loop is not None
        if by_default if setting.fragments is None else setting.fragments:
            loop = self._loop(guide, setting.loop) if guide else SEGMENTS_LOOP
        batch_size = setting.batch_size or options.items_in_a_piece
        guide_id = own_guide or (catalog.id_of(guide) if guide else None)
        # With no envelope, the release is an option that shapes the pieces.
        given = [release] if options.release and not sender.id else []
        given += ["validate"] * options.validate  # which leaves items out of the pieces
        fingerprint = ids.digest(
            options.guides.get(own_guide or "", guide_id), loop, batch_size, self._encoding, options.to, *given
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

    def _setting(self, partnership: Partnership, set_id: str, release: str) -> TransactionSetting:
        """The one for the transaction's convention, or else the one for any."""
        convention = catalog.convention_of(release)
        settings = [each for each in partnership.transactions if each.set == set_id]
        for wanted in (convention, None):
            for setting in settings:
                if wanted in setting.conventions(self._own(setting.guide)):
                    return setting
        if convention is None and len(settings) == 1 and not settings[0].convention:
            return settings[0]  # nothing says that its guide is the wrong one
        return TransactionSetting(set_id)

    def _loop(self, guide: Guide, own: str | None) -> str | None:
        # One loop is named for the whole source, which may hold other sets too. Those keep their own.
        general = self._options.loop
        return own or (general if general and Outline(guide, None).matching(general) else guide.fragment_on)

    def _find_partnership(self, sender: Party, receiver: Party) -> Partnership:
        senders, receivers = self._profile_ids(sender), self._profile_ids(receiver)
        for partnership in self._options.partnerships:
            if partnership.sender in senders and partnership.receiver in receivers:
                return partnership
        return Partnership(senders[0], receivers[0])

    def _profile_ids(self, party: Party) -> list[str]:
        found = [profile.id for profile in self._options.profiles if _describes(profile, party)]
        return found or [re.sub(r"\s+", "-", party.id.lower()) or UNKNOWN]

    def _own(self, guide_id: str | None) -> list[Guide]:
        return catalog.parse(self._options.guides[guide_id], guide_id) if guide_id else []

    def _find_guide(self, own: str | None, set_id: str, release: str) -> Guide | None:
        if own:
            return catalog.chosen(self._own(own), release)
        return None if set_id in self._options.flat else catalog.find(set_id, release)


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


@lru_cache(maxsize=64)
def _divisible(guide: Guide | None) -> dict[str, frozenset[Divisible]]:
    found = defaultdict(set)
    for segment in guide.segments() if guide else ():
        for element in segment.elements:
            if element.type == COMPOSITE or (element.repeats and element.type == "ID"):
                found[segment.id].add(Divisible(element.position, element.type == COMPOSITE, element.repeats))
    return {segment_id: frozenset(elements) for segment_id, elements in found.items()}
