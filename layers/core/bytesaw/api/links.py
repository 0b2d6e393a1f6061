"""Where the API serves the artifacts that events name."""

from bytesaw.events import EventType, Json

PREFIX = "/2023-08-01"


def with_api_urls(detail_type: str, detail: Json, base_url: str) -> Json:
    """A copy of an event's detail whose artifacts point at the API. `base_url` has no version in it."""
    if "artifacts" not in detail:
        return detail
    root = base_url.rstrip("/") + PREFIX
    artifacts = [
        artifact | {"url": f"{root}{owner}/{artifact['usage']}"}
        if (owner := _owner(detail_type, detail, artifact["model"]))
        else artifact
        for artifact in detail["artifacts"]
    ]
    return detail | {"artifacts": artifacts}


def _owner(detail_type: str, detail: Json, model: str) -> str | None:
    if detail_type == EventType.FRAGMENT_PROCESSED:
        return f"/transactions/{detail['transactionId']}/fragments/{detail['fragmentIndex']}"
    if model == "transaction" and "transactionId" in detail:
        return f"/transactions/{detail['transactionId']}"
    if model == "piece" and "pieceIndex" in detail:
        return f"/executions/{detail['fileExecutionId']}/pieces/{detail['pieceIndex']}"
    if model == "acknowledgment":
        return f"/executions/{detail['fileExecutionId']}/acknowledgments/{detail['acknowledgmentIndex']}"
    if model == "execution":
        return f"/executions/{detail['fileExecutionId']}"
    return None
