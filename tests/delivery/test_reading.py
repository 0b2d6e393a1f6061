"""A large piece is read from the store once, and a damaged one still never gets its own name."""

import pytest

from bytesaw.pipeline.steps import delivering
from tests.delivery.test_odd_servers import LARGE, PIECES, sealed


def test_a_large_piece_is_read_once(partner, tmp_path, monkeypatch):
    store, run = sealed(partner, tmp_path)
    keys, chunks = [], type(store).chunks
    monkeypatch.setattr(type(store), "chunks", lambda self, key, *rest: keys.append(key) or chunks(self, key, *rest))
    assert delivering.deliver(store, run, list).delivered == 4
    assert keys.count(run.piece_key("in.txt_4")) == 1


@pytest.mark.parametrize("direct", [(), ("--direct",)])
def test_a_damaged_large_piece_never_appears(partner, split, direct):
    (split(LARGE).dest / "in.txt_1").write_text("!" + LARGE[1:])
    assert split(None, "--deliver", partner.url(), *direct).status == 1
    assert (partner.arrivals, partner.files()) == ([], {})


def test_a_damaged_start_is_not_resumed_once_the_piece_is_mended(partner, tmp_path):
    store, run = sealed(partner, tmp_path)
    store.write(run.piece_key("in.txt_4"), b"!" + LARGE[1:].encode())
    while partner.written < 1000:
        assert delivering.deliver(store, run, list, lambda: True) is None
    store.write(run.piece_key("in.txt_4"), LARGE.encode())
    assert delivering.deliver(store, run, list).delivered == 4
    assert partner.files() == PIECES | {"in.txt_4": LARGE.encode()}
