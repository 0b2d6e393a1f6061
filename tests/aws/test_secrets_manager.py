import boto3
import pytest
from moto import mock_aws

from bytesaw import secrets
from bytesaw.aws.secrets_manager import SecretsManager


@pytest.fixture
def client():
    with mock_aws():
        yield boto3.client("secretsmanager")


def test_a_secret_is_cached_only_by_a_manager_and_until_it_is_cleared(client):
    manager, reference = SecretsManager(3600), "secretsmanager:login"
    client.create_secret(Name="login", SecretString="old")
    assert secrets.fetch(reference, manager) == secrets.fetch(reference) == "old"
    client.put_secret_value(SecretId="login", SecretString="new")
    assert (secrets.fetch(reference, manager), secrets.fetch(reference)) == ("old", "new")
    manager.clear_cache()
    assert secrets.fetch(reference, manager) == "new"


@pytest.mark.parametrize(("name", "reason"), [("missing", "ResourceNotFoundException"), ("bytes", "is binary")])
def test_a_secret_that_cannot_be_read_says_why(client, name, reason):
    client.create_secret(Name="bytes", SecretBinary=b"\xff")
    with pytest.raises(secrets.SecretError, match=reason):
        secrets.fetch(f"secretsmanager:{name}")
