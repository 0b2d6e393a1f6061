import boto3
import pytest

from bytesaw.delivery import ledger
from bytesaw.pipeline import duplicates
from bytesaw.stores.s3 import S3Store
from scripts import seed
from tests.aws.inventory import kinds
from tests.delivery.servers import PASSWORD, serving


def test_a_delivery_that_runs_out_of_time_is_called_again(cloud, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(ledger, "_PAGE_FILES", 2)
    boto3.client("secretsmanager").create_secret(Name="login", SecretString=PASSWORD)
    with serving(tmp_path / "server") as partner:
        deliver = f"{{url: '{partner.url()}', host_key: {partner.host_key}, password: 'secretsmanager:login'}}"
        cloud.configure("bytesaw.yaml", f"routes: [{{match: '*', job: partition, by: id, deliver: {deliver}}}]")
        cloud.milliseconds = 1000
        events = cloud.run("a.csv", b"id\n1\n2\n3\n")
    assert cloud.calls.index("publish") < cloud.calls.index("deliver")
    assert "merge" in cloud.calls and cloud.calls.count("deliver") > 1
    assert kinds(events) == {"file.delivered": 3, "piece.processed": 3, "file.processed": 1}
    assert sorted(partner.names) == ["1.json", "2.json", "3.json"]


def test_a_run_counts_as_announced_even_if_its_delivery_crashes(cloud, monkeypatch):
    def crash(*_):
        raise ConnectionError

    monkeypatch.setattr("functions.deliver.handler.recipients", crash)
    store = S3Store(seed.VARIABLES["OUTPUT_BUCKET"])
    assert not duplicates.is_announced(store, seed.RUN_ID)
    with pytest.raises(Exception, match="ConnectionError"):
        cloud.invoke("deliver", {"runId": seed.RUN_ID})
    assert duplicates.is_announced(store, seed.RUN_ID)
