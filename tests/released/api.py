"""What the API must say of a released store, whether `bytesaw serve` or the stack's function answers."""

import json
from urllib.parse import quote, unquote

KEY = "a-test-key"
PREFIX = "/2023-08-01"


class Api:
    """`ask(path)` gives a route's body, and `download(url)` a document."""

    def __init__(self, ask, download):
        self._ask, self._download = ask, download

    def get(self, path):
        return json.loads(self._ask(PREFIX + path))

    def document(self, path):
        return self._download(self.get(f"{path}-url")["documentDownloadUrl"])

    def assert_serves(self, released, root):
        """`root` is the store's URL in the recorded events."""

        def content(artifact):
            return released.pieces[unquote(artifact["url"].removeprefix(root))]

        execution = f"/executions/{released.execution_id}"
        [listed] = self.get("/executions")["items"]
        assert listed["executionId"] == released.execution_id
        assert listed["status"] == ("PARTIALLY_COMPLETED" if released.fails else "COMPLETED")
        assert len(self.get(f"{execution}/faults")["items"]) == int(released.fails)
        assert self.document(f"{execution}/input") == released.source
        assert len(self.get(f"{execution}/withheld")["items"]) == int(released.fails)
        assert self.get(f"{execution}/rejected-items")["items"] == []

        transactions, pieces = [], 0
        for event in released.events:
            kind, detail = event["detail-type"], event["detail"]
            transaction = f"/transactions/{detail.get('transactionId')}"
            if kind == "transaction.processed.v2":
                transactions.append(detail["transactionId"])
                assert self.get(transaction)["x12"]["metadata"] == detail["x12"]["metadata"]
                assert self.document(f"{transaction}/input") == content(detail["artifacts"][0])
                assert self.document(f"{transaction}/output") == content(detail["artifacts"][1])
            elif kind == "fragment.processed.v2":
                pieces += 1
                path = f"{transaction}/fragments/{detail['fragmentIndex']}/output"
                assert self.document(path) == content(detail["artifacts"][0])
            elif kind == "piece.processed.v1":
                pieces += 1
                path = f"{execution}/pieces/{detail['pieceIndex']}/output"
                assert self.document(path) == content(detail["artifacts"][0])
                if "key" in detail:
                    found = self.get(f"{execution}/pieces?key={quote(detail['key'])}")["items"]
                    assert detail["pieceIndex"] in [each["pieceIndex"] for each in found]
        assert [each["transactionId"] for each in self.get("/transactions")["items"]] == transactions
        assert len(self.get(f"{execution}/pieces")["items"]) == pieces > 0

    def assert_serves_no_piece(self, released):
        [listed] = self.get("/executions")["items"]
        status = {"stack": "IN_PROGRESS", "command": "STOPPED"}[listed["startedBy"]]
        assert (listed["executionId"], listed["status"]) == (released.execution_id, status)
        assert self.get("/transactions")["items"] == []
        assert self.get(f"/executions/{released.execution_id}/pieces")["items"] == []
