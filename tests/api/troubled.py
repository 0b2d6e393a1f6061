"""A DEST in which each file has gone wrong in its own way."""

from bytesaw import sources
from bytesaw.jobs.fragment.options import Options
from bytesaw.pipeline import runs
from bytesaw.stored import Task, encode_options
from bytesaw.stores.folder import FolderStore
from tests.support import bytesaw, interchange, inventory
from tests.webhooks.receivers import settings


def x12(folder, name, control, transactions=1):
    source = folder / name
    source.write_text(interchange(*(inventory(1, f"{control}{n:03}") for n in range(transactions)), control=control))
    return source


def clean(folder, name, control, transactions=1):
    ran = bytesaw("fragment", x12(folder, name, control, transactions), folder / "out", "--workers", 1)
    assert ran.status == 0, ran.err


def killed(folder, name, control, **more):
    """All that a command has written if it is killed as it starts to read."""
    source = sources.find_source(str(x12(folder, name, control)))
    return runs.start(
        FolderStore(folder / "out"), source, Task(job="fragment", options=encode_options(Options())), **more
    )


def with_webhook(folder, name, control, url):
    webhook = {"name": "erp", "url": url, "retries": 0}
    (folder / "bytesaw.yaml").write_bytes(settings(webhook, routes=[{"match": "*", "job": "fragment"}]))
    source = x12(folder, name, control)
    return bytesaw("run", source, folder / "out", "--config", folder / "bytesaw.yaml", "--workers", 1)
