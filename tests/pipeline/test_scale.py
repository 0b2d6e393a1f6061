"""What the steps pass around stays small, however many ranges and pieces there are."""

from bytesaw import limits, settings, sources, stores
from bytesaw.findings import Fault, Findings
from bytesaw.pipeline import layout, runs, steps
from bytesaw.stored import Expected, Piece, Plan, Receipt, encode
from tests.support import interchange, inventory

STATE_BYTES = 256 * limits.KB


def started(tmp_path, text, route):
    (tmp_path / "in").write_text(text)
    store = stores.open_store(str(tmp_path / "out"))
    task = settings.parse(f"routes: [{{match: '*', {route}}}]".encode(), "settings", None).task_for("in")
    return store, steps.start(store, sources.find_source(str(tmp_path / "in")), task, own_prefix=True)


def test_ranges_grow_instead_of_multiplying(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RANGES", 10)
    monkeypatch.setattr(limits, "RANGE_PIECES", 1)
    store, run = started(tmp_path, interchange(inventory(5000)), "job: fragment, batch_size: 1, range_size: 1")
    steps.scan(store, run.id)
    assert runs.load_plan(store, run.id).ranges < 10 * limits.RANGES


def test_a_checkpoint_holds_no_more_than_one_range(tmp_path):
    text = interchange(*(inventory(1, f"{number:04}") for number in range(8000)))
    store, run = started(tmp_path, text, "job: fragment")
    sizes = []
    while not steps.scan(store, run.id, lambda: True):
        sizes.append(store.size(layout.checkpoint(run.id)))
    assert len(sizes) > 5
    assert max(sizes) < 2 * STATE_BYTES


def test_ten_thousand_receipts_with_faults_seal_into_a_small_manifest_and_outcome(tmp_path):
    count = 10_000
    store, run = started(tmp_path, "x" * count, "job: fragment")
    store.write(layout.plan(run.id), encode(Plan(source=run.source, encoding="utf-8", ranges=count)))

    def receipts(keys):
        for item, _ in enumerate(keys):
            findings = Findings()
            findings.count(read=5, pieces=5)
            findings.warn("KIND", f"A kind of warning, number {item}", item)
            findings.fault(Fault("FAILED_TO_PARSE", "x" * 200, item), (5 * item + 2, 5 * item + 3))
            pieces = [Piece(f"{unit}", 1, 0, records=1, unit=unit) for unit in range(5 * item, 5 * item + 5)]
            expected = [Expected(piece.unit, 1, 1) for piece in pieces]
            yield encode(
                Receipt(
                    range_number=item, start=item, end=item + 1, pieces=pieces, findings=findings, expected=expected
                )
            )

    store.read_many = receipts
    manifest = steps.seal(store, run.id)
    assert (manifest.totals.pieces.announced, manifest.findings.holds) == (4 * count, [])
    assert store.size(layout.manifest(run.id)) < 120 * count
    assert store.size(layout.map_input(run.id, "publish")) < STATE_BYTES
    sent = []
    steps.finish(store, run.id, sent.extend)
    assert len(encode(sent[0].detail)) < STATE_BYTES // 4
