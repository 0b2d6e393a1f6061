import json
from decimal import Decimal

import pytest

from tests.support import path_of


@pytest.fixture
def partition(job, tmp_path):
    """Runs the job. The result's `orders` maps each key to its parsed piece, found through the events."""

    def run(content, *options, by="Order_ID", layout=None):
        if layout:
            (tmp_path / "layout.yaml").write_text(layout)
            options = (*options, "--layout", tmp_path / "layout.yaml")
        ran = job("partition", content, "--by", by, *options, file_name="in.csv")
        if "--to" not in options:
            ran.orders = {
                str(detail["key"]): json.loads(path_of(detail["artifacts"][0]["url"]).read_bytes(), parse_float=Decimal)
                for detail in ran.details("piece")
            }
        return ran

    return run
