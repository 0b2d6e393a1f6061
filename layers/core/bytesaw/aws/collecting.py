"""Visits every collection that is due, side by side, so that a slow or failing server holds up no other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bytesaw import settings
from bytesaw.aws.drops import SETTINGS_KEY
from bytesaw.aws.environment import environment, output_store
from bytesaw.aws.failures import redact
from bytesaw.aws.observability import count, logger
from bytesaw.collecting.collection import Collection
from bytesaw.collecting.inbox import Inbox
from bytesaw.collecting.visit import Report, visit_if_due
from bytesaw.errors import UsageError
from bytesaw.stores.s3 import S3Store

_AT_ONCE = 16


def collect(input_bucket: S3Store, seconds_left: Callable[[], float]) -> int:
    """Gives the number of files that were taken."""
    try:
        text = S3Store(environment().settings_bucket).read(SETTINGS_KEY)
        collections = settings.parse_collections(text, SETTINGS_KEY)
    except FileNotFoundError:
        return 0
    except UsageError as error:
        logger.error(f"Nothing can be collected. {error}")
        count("CollectionsFailing")
        return 0

    def visit(collection: Collection) -> int:
        try:
            report = visit_if_due(collection, Inbox(input_bucket, output_store()), seconds_left)
        except Exception as error:  # the failure could not even be recorded
            report = Report(errors=[error], failing=True)
        _log(collection, report)
        return len(report.taken)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return sum(pool.map(visit, collections))


def _log(collection: Collection, report: Report) -> None:
    for url in report.taken:
        logger.info("File collected", collection=collection.entry.url, source=url)
    for error in report.errors:
        logger.error(str(redact(error)), collection=collection.entry.url)
    if report.failing:
        count("CollectionsFailing")
