"""fragment.processed.v2 and transaction.processed.v2, in Stedi's shapes, and acknowledgment.created.v1."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from bytesaw import ids
from bytesaw.events import Event, EventType, Json, artifact
from bytesaw.jobs.base import Sealed
from bytesaw.jobs.fragment import identities
from bytesaw.jobs.fragment.acks.answers import Answered
from bytesaw.jobs.fragment.plan import Translated, translated_in
from bytesaw.stored import decode
from bytesaw.x12 import MEDIA_TYPE
from bytesaw.x12.syntax import values
from bytesaw.x12.syntax.envelopes import Party

_MODES = {"P": "production", "T": "test"}


def events(sealed: Sealed, media_type: str) -> Iterator[Event]:
    if not sealed.pieces:
        return
    source = sealed.manifest.run.task.event_source
    stored = list(translated_in(sealed.receipt))
    # All of each unit's files, as the API asks for the events of only some
    files = {unit: list(group) for unit, group in groupby(sealed.receipt.pieces, lambda piece: piece.unit)}
    for unit, pieces in groupby((piece for piece in sealed.pieces if piece.role != "other"), lambda piece: piece.unit):
        translated = _of_unit(stored, unit)
        transaction, common = translated.transaction, _common(sealed, translated)
        identity = identities.for_keys(transaction)
        own = {}
        rejected = {piece.index: piece.items for piece in files[unit] if piece.role == "rejected"}
        for piece in pieces:
            url = sealed.url(piece)
            if piece.role == "piece":
                detail = {
                    "fragmentIndex": piece.index,
                    "warningCount": piece.warnings,
                    "rejectedItemCount": rejected.get(piece.index, 0),
                    "artifacts": [artifact(media_type, "output", "fragment", url, piece.size)],
                    "idempotencyKey": ids.idempotency_key(identity, piece.index),
                }
                yield Event(source, EventType.FRAGMENT_PROCESSED, common | detail, (url,))
            elif piece.role == "input":
                own["input"] = artifact(MEDIA_TYPE, "input", "transaction", url, piece.size)
            elif piece.role == "transaction":
                own["output"] = artifact("application/json", "output", "transaction", url, piece.size)
        if own:
            entry, goes_on = sealed.entry, sealed.receipt.pieces[0].unit == unit
            detail = {
                "warningCount": sum(piece.warnings for piece in files[unit]) + entry.earlier_warnings * goes_on,
                "rejectedItemCount": sum(rejected.values()) + entry.earlier_rejected_items * goes_on,
                "artifacts": [own["input"], own["output"]],
                "idempotencyKey": ids.idempotency_key(identity),
            }
            yield Event(source, EventType.TRANSACTION_PROCESSED, common | detail, (own["output"]["url"],))


def _of_unit(stored: list[Translated], unit: int) -> Translated:
    found = stored[bisect_right(stored, unit, key=lambda each: each.transaction.unit) - 1]
    if found.bundle is None:
        return found
    transaction = found.bundle.transaction(found.transaction, unit - found.transaction.unit)
    return Translated(transaction, found.fragments if transaction.fragment_count else None)


def acknowledgments(sealed: Sealed) -> Iterator[Event]:
    run, answered = sealed.manifest.run, decode(sealed.receipt.detail, list[Answered])
    for piece in sealed.pieces:
        answer, url = answered[piece.index], sealed.url(piece)
        envelope, verdicts = answer.envelope, answer.verdicts
        detail = {
            "fileExecutionId": ids.execution_id(run.id),
            "acknowledgmentIndex": piece.index,
            "direction": "OUTBOUND",
            "mode": _MODES.get(envelope.usage, "other"),
            "processedAt": sealed.manifest.sealed_at,
            "partnership": _partnership(answer.partnership_id, answer.sender_id, answer.receiver_id),
            "types": answer.types,
            "controlNumber": answer.number,
            "interchange": {
                "controlNumber": values.control_number(envelope.interchange_control),
                "sender": _party(envelope.sender),
                "receiver": _party(envelope.receiver),
                "rejected": answer.is_interchange_rejected,
            },
            "transactions": {
                "accepted": verdicts.get("A", 0),
                "acceptedWithErrors": verdicts.get("E", 0),
                "rejected": verdicts.get("R", 0),
            },
            "artifacts": [artifact(MEDIA_TYPE, "output", "acknowledgment", url, piece.size)],
            "idempotencyKey": ids.idempotency_key(run.id, piece.name, piece.crc32),
        }
        yield Event(run.task.event_source, EventType.ACKNOWLEDGMENT_CREATED, detail, (url,))


def _common(sealed: Sealed, translated: Translated) -> Json:
    transaction, run = translated.transaction, sealed.manifest.run
    envelope, setup = transaction.envelope, transaction.setup
    return {
        "transactionId": ids.transaction_id(run.id, transaction.range, transaction.unit),
        "fileExecutionId": ids.execution_id(run.id),
        "direction": "INBOUND",
        "mode": _MODES.get(envelope.usage, "other"),
        "processedAt": sealed.manifest.sealed_at,
        "fragments": translated.fragments,
        "partnership": _partnership(setup.partnership_id, setup.sender_id, setup.receiver_id),
        "x12": {
            "transactionSetting": {
                "guideId": setup.guide_id,
                "transactionSettingId": setup.setting_id,
            },
            "metadata": {
                "interchange": {
                    "acknowledgmentRequestedCode": envelope.acknowledgment_requested,
                    "controlNumber": values.control_number(envelope.interchange_control),
                },
                "functionalGroup": {
                    "controlNumber": values.control_number(envelope.group_control),
                    "release": envelope.release,
                    "date": _typed("DT", envelope.date),
                    "time": _typed("TM", envelope.time),
                    "functionalIdentifierCode": envelope.functional_code,
                },
                "transaction": {
                    "controlNumber": transaction.control,
                    "transactionSetIdentifier": transaction.set,
                },
                "receiver": _party(envelope.receiver),
                "sender": _party(envelope.sender),
            },
        },
    }


def _partnership(partnership_id: str, sender_id: str, receiver_id: str) -> Json:
    return {
        "partnershipId": partnership_id,
        "partnershipType": "x12",
        "sender": {"profileId": sender_id},
        "receiver": {"profileId": receiver_id},
    }


def _party(party: Party) -> Json:
    return {"applicationCode": party.application_code, "isa": {"qualifier": party.qualifier, "id": party.id}}


def _typed(kind: str, text: str) -> object:
    with suppress(ValueError):
        return values.CONVERTERS[kind](text)
    return text
