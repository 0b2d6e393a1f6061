"""Jobs find boundaries by looking for ASCII bytes. A source in which that fails is first copied out as UTF-8."""

import codecs
from collections.abc import Iterable, Iterator

from bytesaw import storage
from bytesaw.pipeline import layout
from bytesaw.records import Fault, Run, Source
from bytesaw.storage.base import Store


class Unreadable(Exception):
    def __init__(self, message: str, byte: int | None = None) -> None:
        self.fault = Fault("FAILED_TO_PARSE", message, byte)


def unpack(store: Store, run: Run) -> tuple[Source, str]:
    """The source that the scan should read, and its encoding."""
    source, encoding = run.source, run.task.encoding
    if _keeps_ascii(encoding):
        return source, encoding
    key = layout.plain_copy(run.id)
    store.write(key, _as_utf8(storage.open_source(source).chunks(0, source.size), encoding))
    return storage.find_source(store.url(key)), "utf-8"


def _keeps_ascii(encoding: str) -> bool:
    """True for UTF-8, and for encodings that extend ASCII with one byte a character."""
    if encoding == "utf-8":
        return True
    decoder = codecs.getincrementaldecoder(encoding)
    characters = [decoder("replace").decode(bytes([byte])) for byte in range(256)]
    return all(characters) and "".join(characters[:128]) == bytes(range(128)).decode()


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    read = 0
    try:
        for chunk in chunks:
            read += len(chunk)
            yield decoder.decode(chunk).encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        byte = read - len(error.object) + error.start if isinstance(error, UnicodeDecodeError) else 0
        raise Unreadable(
            f"byte {byte:,}: this is not {encoding} text. Name the right one with --encoding.", byte
        ) from None
