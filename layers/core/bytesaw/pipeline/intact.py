"""Whether a file in a store is the piece that a receipt lists."""

from bytesaw import checksum
from bytesaw.stored import Piece
from bytesaw.stores.base import Store
from bytesaw.stores.folder import FolderStore


def has_content(store: Store, key: str, piece: Piece) -> bool:
    if store.size(key) != piece.size or is_folder(store, key):
        return False
    return checksum.of_chunks(store.chunks(key)) == piece.crc32


def is_intact(store: Store, key: str, piece: Piece) -> bool:
    """For a file that only its own run writes. On a disk, a power cut can leave the right size and the wrong bytes."""
    return has_content(store, key, piece) if isinstance(store, FolderStore) else store.size(key) == piece.size


def is_folder(store: Store, key: str) -> bool:
    return isinstance(store, FolderStore) and store.is_folder(key)
