"""Delivery of many small pieces, against OpenSSH's sftp putting and renaming them on the same sshd."""

import shlex
import tempfile
from pathlib import Path

from benchmarks.measure import BYTESAW, Bench, Contender, expect, run

PIECES = 10_000
RECORDS = 10


def small_pieces(bench: Bench) -> None:
    from scripts import sshd  # slow to import

    lines = (f"DTL{number:097}\n".encode() for number in range(PIECES * RECORDS))
    source = bench.input("small-pieces.txt", lines)
    remote = bench.out / "remote"

    def check(_: str) -> None:
        expect(len(list(remote.iterdir())), PIECES)
        joined = b"".join((remote / f"{source.name}_{number + 1}").read_bytes() for number in range(PIECES))
        expect(joined, source.read_bytes())

    with tempfile.TemporaryDirectory(dir=bench.out.parent) as name, sshd.running(Path(name)) as server:
        pieces, script, keys = Path(name, "pieces"), Path(name, "script"), server.home / ".ssh"
        split = ["env", "SSH_AUTH_SOCK=", f"HOME={server.home}", BYTESAW, "split", source, RECORDS]
        run([*split, pieces])
        names = [path.name for path in pieces.glob(f"{source.name}_*")]
        script.write_text(
            f"mkdir {remote}\ncd {remote}\nlcd {pieces}\n"
            + "".join(f"put {each} {each}.part\nrename {each}.part {each}\n" for each in names)
        )
        deliver = ["--deliver", server.url(remote)]
        # Both start from pieces that are cut already. Without its ledger, the run has sent nothing.
        again = shlex.join(map(str, [*split, pieces, *deliver]))
        ledgers = f"{shlex.quote(str(pieces))}/.bytesaw/runs/*/ledgers"
        sftp = ["sftp", "-q", "-F", "none", "-b", script, "-i", keys / "id_ed25519", "-P", server.port]
        trust = ["-o", f"UserKnownHostsFile={keys / 'known_hosts'}", "-o", "IdentityAgent=none"]
        mine, whole, theirs = bench.race(
            f"{PIECES:,} pieces of 1 KB over SFTP, on loopback",
            Contender("bytesaw, delivering", ["sh", "-c", f"rm -rf {ledgers} && {again}"], check),
            Contender("bytesaw, cutting and delivering", [*split, bench.out / "local", *deliver], check),
            Contender("sftp", [*sftp, *trust, f"{server.user}@127.0.0.1"], check),
        )
    bench.target("Wall time to deliver, against sftp", mine.wall / theirs.wall, at_most=1.5)
    bench.target("Wall time to cut and deliver, against sftp", whole.wall / theirs.wall, at_most=1.5)


SUITES = {"sftp-small-pieces": small_pieces}
