"""Where a store keeps track of deliveries that command-line runs still owe."""

from bytesaw import ids
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.pipeline import layout
from bytesaw.stores.base import Store

MARKS = f"{HIDDEN_FOLDER}/owed/"  # one for each run that may owe, holding its destination
INDEXED = f"{MARKS}indexed"  # runs from before there were marks have been given theirs


def mark(run_id: str) -> str:
    return MARKS + run_id


def kept(run_id: str) -> str:
    """What a late delivery needs, and --overwrite would have removed."""
    return f"{layout.run_folder(run_id)}kept/"


def kept_piece(run_id: str, name: str) -> str:
    return f"{kept(run_id)}pieces/{ids.digest(name)[:32]}"


def newer_names(run_id: str, target_id: str) -> str:
    """The names that newer runs have sent to a folder, which outlive those runs' records."""
    return f"{kept(run_id)}newer-{target_id}.json"


def given_up(run_id: str) -> str:
    return f"{layout.run_folder(run_id)}delivery-given-up"


def clear(store: Store, run_id: str) -> None:
    """The run owes nothing more. The mark goes last, so that a kill leaves nothing that is never looked at."""
    store.clear(kept(run_id))
    store.delete(mark(run_id))
