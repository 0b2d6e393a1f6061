from collections.abc import Iterable, Iterator


def interchange(
    code: str,
    release: str,
    transactions: Iterable[Iterable[list[str]]],
    set_id: str,
    sender: str = "BRAND",
    receiver: str = "RETAILER",
) -> Iterator[bytes]:
    """Wrap transactions, each given as blocks of segments, in sound envelopes."""
    repetition = "^" if release >= "00402" else "U"
    parties = f"*ZZ*{sender:15}*ZZ*{receiver:15}"
    yield f"ISA*00*{'':10}*00*{'':10}{parties}*260115*0930*{repetition}*{release[:5]}*000000001*0*T*:~".encode()
    yield f"GS*{code}*{sender}*{receiver}*20260115*0930*1*X*{release}~".encode()
    number = 0
    for number, blocks in enumerate(transactions, 1):
        yield f"ST*{set_id}*{number:04}{f'*{release}' * ('X' in release and set_id != '835')}~".encode()
        count = 2
        for block in blocks:
            count += len(block)
            yield "".join(f"{segment}~" for segment in block).encode()
        yield f"SE*{count}*{number:04}~".encode()
    yield f"GE*{number}*1~IEA*1*000000001~".encode()
