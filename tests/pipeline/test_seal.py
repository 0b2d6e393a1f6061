import pytest
from msgspec.structs import replace

from bytesaw import settings, sources, stores
from bytesaw.errors import LostWork
from bytesaw.pipeline import layout, steps
from bytesaw.stored import Receipt, decode, encode
from tests.support import DATA


@pytest.fixture
def processed(tmp_path):
    store = stores.open_store(str(tmp_path))
    run = steps.start(store, sources.find_source(str(DATA / "inventory.edi")), settings.default().task_for(""))
    steps.scan(store, run.id)
    steps.process(store, run.id, 0)
    return store, run.id, layout.receipt(run.id, 0)


@pytest.mark.parametrize(
    "damage",
    [
        lambda receipt: replace(receipt, pieces=receipt.pieces[1:]),
        lambda receipt: replace(receipt, end=receipt.end - 1),
    ],
)
def test_receipts_that_do_not_add_up_are_never_sealed(processed, damage):
    store, run_id, key = processed
    store.write(key, encode(damage(decode(store.read(key), Receipt))))
    with pytest.raises(LostWork):
        steps.seal(store, run_id)
    assert store.size(layout.manifest(run_id)) is None


def test_a_missing_receipt_stops_the_seal(processed):
    store, run_id, key = processed
    store.delete(key)
    with pytest.raises(FileNotFoundError):
        steps.seal(store, run_id)
