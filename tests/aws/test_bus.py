import pytest
from botocore.stub import Stubber

from bytesaw.aws import bus
from bytesaw.aws.failures import ServiceError
from bytesaw.events import Event

SENT = {"EventId": "1"}


def events(count, padding=0):
    return [Event("bytesaw", "test", {"number": n, "padding": "é" * padding}) for n in range(count)]


@pytest.fixture
def requests(cloud):
    """The entries of each PutEvents call."""
    seen = []
    bus.client().meta.events.register(
        "provide-client-params.events.PutEvents", lambda params, **_: seen.append(params["Entries"])
    )
    return seen


@pytest.fixture
def answer(cloud, monkeypatch):
    """Scripts the results of PutEvents, one list for each call."""
    monkeypatch.setattr(bus.time, "sleep", lambda seconds: None)
    with Stubber(bus.client()) as stubber:
        stubber.add_response("describe_event_bus", {})
        yield lambda *calls: [stubber.add_response("put_events", {"Entries": entries}) for entries in calls]


def test_events_go_ten_at_a_time(cloud, requests):
    bus.send(iter(events(25)))
    assert sorted(map(len, requests)) == [5, 10, 10]
    assert sorted(event["detail"]["number"] for event in cloud.events()) == list(range(25))


def test_a_request_stays_under_the_size_limit_in_bytes(requests):
    bus.send(events(5, padding=50_000))
    assert sorted(map(len, requests)) == [1, 2, 2]


def test_only_the_entries_that_failed_are_sent_again(requests, answer):
    answer([SENT, {"ErrorCode": "ThrottlingException"}, SENT, {"ErrorCode": "InternalFailure"}], [SENT, SENT])
    bus.send(events(4))
    assert requests[1:] == [requests[0][1::2]]


def test_a_lasting_refusal_is_not_retried(requests, answer):
    answer([SENT, {"ErrorCode": "MalformedDetail"}])
    with pytest.raises(ServiceError, match=r"refused 1 event\(s\): MalformedDetail"):
        bus.send(events(2))
    assert len(requests) == 1


def test_throttling_that_never_ends_raises(answer):
    answer(*[[{"ErrorCode": "ThrottlingException"}]] * 6)
    with pytest.raises(ServiceError, match="ThrottlingException"):
        bus.send(events(1))


def test_a_missing_bus_raises_before_anything_is_lost(requests, monkeypatch):
    monkeypatch.setenv("EVENT_BUS", "misspelt")
    with pytest.raises(ServiceError, match="misspelt does not exist"):
        bus.send(events(1))
    assert requests == []
