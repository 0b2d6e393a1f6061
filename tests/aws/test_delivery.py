import boto3

from bytesaw.delivery import ledger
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
    assert "merge" in cloud.calls and cloud.calls.count("deliver") > 1
    assert kinds(events) == {"file.delivered": 3, "piece.processed": 3, "file.processed": 1}
    assert sorted(partner.names) == ["1.json", "2.json", "3.json"]
