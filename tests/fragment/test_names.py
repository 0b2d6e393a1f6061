"""The envelope's fields in `--name`."""

from tests.support import interchange, inventory

TEMPLATE = "{sender}/{receiver}/{set}/{transaction}"


def sent_by(sender, control):
    text = interchange(inventory(1), control=control)
    return text.replace("ZZ*S" + " " * 14, f"ZZ*{sender:15}", 1)


def folders(ran):
    return {name.rpartition("/")[0] for name in ran.files}


def test_each_transaction_and_acknowledgment_is_named_by_its_own_envelope(fragment):
    ran = fragment(sent_by("ACME", 7) + sent_by("../B", 8), "--name", "{interchange}/" + TEMPLATE, "--ack")
    assert folders(ran) == {
        "000000007/ACME/R/846/000001-846-0001",
        "000000007/ACME/R/ack",
        "000000008/%2E.%2FB/R/846/000002-846-0001",
        "000000008/%2E.%2FB/R/ack",
    }


def test_lines_fill_a_piece_for_each_folder(fragment):
    ran = fragment(sent_by("A", 1) + sent_by("B", 2) + sent_by("A", 3), "--name", TEMPLATE, "--to", "jsonl")
    counts = {name: data.count(b"\n") for name, data in ran.files.items() if "items" in name}
    assert counts == {"A/R/846/846-004010/items-000000.jsonl": 2, "B/R/846/846-004010/items-000000.jsonl": 1}


def test_lines_cannot_be_named_by_interchange(fragment):
    ran = fragment(sent_by("A", 1), "--name", "{interchange}/{transaction}", "--to", "jsonl")
    assert (ran.status, "spans interchanges" in ran.err) == (2, True)
