"""Every endpoint, once: the resolver and the OpenAPI document are both made from these tables."""

from collections.abc import Callable
from dataclasses import dataclass

from bytesaw.api import executions, guides, pieces, polling, records, rejects, sending, transactions, withheld
from bytesaw.api.documents import Download
from bytesaw.events import Json


@dataclass(frozen=True)
class Endpoint:
    rule: str
    answer: Callable[..., Json]
    name: str
    summary: str
    schema: str  # in schemas.yaml. In brackets, a page of them.
    query: tuple[str, ...] = ()


@dataclass(frozen=True)
class DownloadEndpoint:
    """It redirects to the document, and has a twin that ends in `-url` and does not."""

    rule: str
    find: Callable[..., Download]
    name: str
    summary: str


RETRY_RULE = "/executions/retry"  # this and the next take POST
REPLAY_RULE = "/webhooks/replay"
_EXECUTION = "/executions/<execution_id>"
_TRANSACTION = "/transactions/<transaction_id>"
_PAGED = ("pageSize", "pageToken")
_SEARCHED = (*_PAGED, "status", "name", "since", "until")
_POLLED = (*_PAGED, "startDateTime")
_FILTERED = (*_PAGED, "set", "partner", "transactionControlNumber", "controlNumber")
_INDEXED = (*_PAGED, "from")

ENDPOINTS = (
    Endpoint("/executions", executions.listing, "ListExecutions", "Runs, the latest first", "[Execution]", _SEARCHED),
    Endpoint("/webhooks", sending.all_webhooks, "CountWebhooks", "How many webhooks have failed", "Webhooks"),
    Endpoint("/polling/executions", polling.ended_executions, "PollExecutions", "Ended runs", "[Execution]", _POLLED),
    Endpoint(
        "/polling/transactions",
        polling.new_transactions,
        "PollTransactions",
        "Transactions, the oldest first",
        "[Transaction]",
        _POLLED,
    ),
    Endpoint(f"{_EXECUTION}/deliveries", sending.deliveries, "ListDeliveries", "Its servers", "[Delivery]", _PAGED),
    Endpoint(f"{_EXECUTION}/webhooks", sending.webhooks, "ListWebhooks", "Failed webhooks", "[FailedWebhook]", _PAGED),
    Endpoint(_EXECUTION, executions.one, "GetExecution", "One run", "Execution"),
    Endpoint(f"{_EXECUTION}/faults", executions.faults, "ListFaults", "A run's faults", "[Fault]", _PAGED),
    Endpoint(f"{_EXECUTION}/warnings", executions.warnings, "ListWarnings", "A run's warnings", "[Warning]", _PAGED),
    Endpoint(f"{_EXECUTION}/pieces", pieces.listing, "ListPieces", "A run's pieces", "[Piece]", (*_INDEXED, "key")),
    Endpoint(
        f"{_EXECUTION}/pieces/<index>/records",
        records.listing,
        "ListPieceRecords",
        "A piece of a split, as text",
        "[Record]",
        _PAGED,
    ),
    Endpoint(
        f"{_EXECUTION}/acknowledgments",
        executions.acknowledgments,
        "ListAcknowledgments",
        "A run's acknowledgments",
        "[Acknowledgment]",
        _INDEXED,
    ),
    Endpoint(
        f"{_EXECUTION}/withheld",
        withheld.listing,
        "ListWithheld",
        "What a run held back or found duplicate, and why",
        "[Withheld]",
        (*_PAGED, "kind", "search"),
    ),
    Endpoint(
        f"{_EXECUTION}/rejected-items",
        rejects.items,
        "ListRejectedItems",
        "A run's rejected X12 items",
        "[RejectedItem]",
        (*_PAGED, "transactionId", "search"),
    ),
    Endpoint(
        f"{_EXECUTION}/rejected-rows",
        rejects.rows,
        "ListRejectedRows",
        "Each row that a partition rejected, and why",
        "[RejectedRow]",
        (*_PAGED, "search"),
    ),
    Endpoint(
        f"{_EXECUTION}/rejects", rejects.files_of_rows, "ListRejects", "The file of them", "[RejectedRows]", _PAGED
    ),
    Endpoint(f"{_EXECUTION}/location", withheld.location, "Locate", "The transaction at a byte", "Located", ("byte",)),
    Endpoint(
        f"{_EXECUTION}/transactions",
        transactions.of_execution,
        "ListExecutionTransactions",
        "A run's transactions, in the order of its file",
        "[Transaction]",
        _FILTERED,
    ),
    Endpoint(
        "/transactions",
        transactions.listing,
        "ListTransactions",
        "Transactions, those of the run that was sealed last first",
        "[Transaction]",
        _FILTERED,
    ),
    Endpoint(_TRANSACTION, transactions.one, "GetTransaction", "One transaction", "Transaction"),
    Endpoint(
        f"{_TRANSACTION}/warnings",
        transactions.warnings,
        "ListTransactionWarnings",
        "Those of a run's located warnings that are in one transaction",
        "[Warning]",
        _PAGED,
    ),
    Endpoint(f"{_TRANSACTION}/fragments", transactions.fragments, "ListFragments", "Fragments", "[Fragment]", _INDEXED),
    Endpoint(f"{_TRANSACTION}/fragments/<index>", transactions.fragment, "GetFragment", "One fragment", "Fragment"),
    Endpoint("/guides", guides.listing, "ListGuides", "The built-in guides", "[Guide]"),
    Endpoint("/guides/<guide_id>", guides.one, "GetGuide", "A guide's tree", "GuideTree", ("executionId", "release")),
)

DOWNLOAD_ENDPOINTS = (
    DownloadEndpoint(f"{_EXECUTION}/rejects/<rejects_id>/output", rejects.output, "GetRejects", "A file of rejects"),
    DownloadEndpoint(f"{_EXECUTION}/input", executions.source, "GetExecutionInput", "A run's source"),
    DownloadEndpoint(f"{_EXECUTION}/pieces/<index>/output", pieces.output, "GetPieceOutput", "A piece"),
    DownloadEndpoint(
        f"{_EXECUTION}/acknowledgments/<index>/output",
        executions.acknowledgment_output,
        "GetAcknowledgmentOutput",
        "An acknowledgment",
    ),
    DownloadEndpoint(f"{_TRANSACTION}/input", transactions.source, "GetTransactionInput", "A transaction's X12"),
    DownloadEndpoint(f"{_TRANSACTION}/output", transactions.output, "GetTransactionOutput", "A transaction's JSON"),
    DownloadEndpoint(
        f"{_TRANSACTION}/fragments/<index>/output", transactions.fragment_output, "GetFragmentOutput", "A fragment"
    ),
)
