import os
import tracemalloc
from urllib.request import urlopen

import pytest
from jsonschema import Draft202012Validator
from msgspec.structs import replace
from openapi_spec_validator import validate

from bytesaw import ids, sources
from bytesaw.api.links import PREFIX, with_api_urls
from bytesaw.pipeline import layout, runs
from bytesaw.stored import encode
from bytesaw.x12.guides import catalog, export
from tests.api.support import Counted, download, fetch
from tests.support import interchange, inventory, path_of, run_job, transaction

MIXED = interchange(inventory(7), inventory(0, "0002"), inventory(30, "0003"), inventory(1, "0004"))
DAMAGED = interchange(inventory(9), inventory(20, "0002"), inventory(3, "0003")).replace("SE*44*", "SE*45*")


def execution(ran):
    return f"/executions/{ran.outcome['detail']['fileExecutionId']}"


def assert_artifacts_resolve(ran, api):
    for event in ran.events:
        linked = with_api_urls(event["detail-type"], event["detail"], api.removesuffix(PREFIX))
        for stored, served in zip(event["detail"]["artifacts"], linked["artifacts"], strict=True):
            assert download(served["url"]).body == path_of(stored["url"]).read_bytes()


@pytest.mark.parametrize("range_size", [1, 200, 10**6])
@pytest.mark.parametrize("content", [MIXED, DAMAGED], ids=["sound", "damaged"])
def test_the_api_gives_what_the_events_announced(fragment, serve, content, range_size):
    ran = fragment(content, "--batch-size", 2, "--range-size", range_size)
    assert_artifacts_resolve(ran, serve(ran.dest))
    store = Counted(ran.dest)
    listed = store.all("/transactions", pageSize=1)
    assert listed == store.all(execution(ran) + "/transactions", pageSize=3)
    fragments = []
    for item, detail in zip(listed, ran.details("transaction"), strict=True):
        linked = with_api_urls("transaction.processed.v2", detail, "http://localhost")
        assert item == linked | {"status": "succeeded", "source": {"name": "in.edi"}}
        own = store.all(f"/transactions/{item['transactionId']}/fragments", pageSize=4)
        assert store.all(f"/transactions/{item['transactionId']}/fragments", **{"from": 3}) == own[3:]
        fragments += own
    assert fragments == [with_api_urls("fragment.processed.v2", d, "http://localhost") for d in ran.details("fragment")]


def test_what_was_held_back_has_no_route(fragment, serve):
    ran = fragment(DAMAGED.replace("A2~", "A\xff~", 1).encode("latin-1"), "--batch-size", 1)
    api, run_id = serve(ran.dest), ran.manifest["run"]["id"]
    statuses = [fetch(f"{api}/transactions/{ids.transaction_id(run_id, 0, n)}/fragments/0").status for n in range(4)]
    assert statuses == [404, 404, 200, 404]
    found = fetch(api + execution(ran)).json
    assert (found["status"], found["faultCount"], found["pieceCount"]) == ("PARTIALLY_COMPLETED", 2, 3)
    assert all(fault["byte"] for fault in Counted(ran.dest).all(execution(ran) + "/faults", pageSize=1))
    assert fetch(f"{api}{execution(ran)}/pieces/3/output").status == 404


def test_a_run_that_is_not_in_place_serves_nothing(fragment, serve):
    ran = fragment(MIXED)
    store, run_id, api = Counted(ran.dest), ran.manifest["run"]["id"], serve(ran.dest)
    store.delete(layout.placed(run_id))
    store.delete(layout.outcome(run_id, 1))
    assert store.get(execution(ran))["status"] == "STOPPED"
    assert store.all("/transactions") == store.all(execution(ran) + "/pieces") == []
    assert fetch(f"{api}/transactions/{ran.details('transaction')[0]['transactionId']}/output").status == 404


def test_pieces_of_flat_files(job, serve):
    for ran in job("partition", "k,v\na,1\nb,2\na,3\n", "--by", "k"), job("split", "a\nb\nc\n", records=1):
        assert_artifacts_resolve(ran, serve(ran.dest))
        listed = Counted(ran.dest).all(execution(ran) + "/pieces", pageSize=2)
        fields = ("pieceIndex", "recordCount", "key")
        assert [list(map(p.get, fields)) for p in listed] == [list(map(d.get, fields)) for d in ran.details("piece")]


def test_a_piece_that_was_taken_or_replaced_is_gone(job, serve):
    first = job("partition", "k,v\na,1\nb,2\n", "--by", "k")
    api = serve(first.dest)
    other = first.dest.with_name("other.csv")
    other.write_text("k,v\na,9\n")
    assert run_job("partition", other, first.dest, "--by", "k", "--overwrite").status == 0
    (first.dest / "b.json").unlink()
    for index in (0, 1):
        route = f"{execution(first)}/pieces/{index}/output"
        for url in (api + route, f"{api}{route}-url", api.replace(PREFIX, "/downloads") + route):
            assert (fetch(url).status, fetch(url).json["code"]) == (410, "GONE")


def test_only_the_pinned_source_is_served(fragment, serve, tmp_path):
    ran = fragment(MIXED)
    url, store = f"{serve(ran.dest)}{execution(ran)}/input", Counted(ran.dest)
    run = runs.load_run(store, ran.manifest["run"]["id"])
    os.utime(path_of(run.source.url), ns=(1, 1))
    assert download(url).status == 410
    (tmp_path / "private").write_text("private")
    store.write(layout.run(run.id), encode(replace(run, source=sources.find_source(str(tmp_path / "private")))))
    assert download(url).status == 404


def test_a_source_is_known_by_its_content_when_its_size_and_time_are_the_same(fragment, serve):
    ran = fragment(MIXED)
    url, source = f"{serve(ran.dest)}{execution(ran)}/input", ran.dest.with_name("in.edi")
    other, time = source.with_name("other"), source.stat().st_mtime_ns
    for content, status in (MIXED, 200), (MIXED.lower(), 410):
        other.write_text(content)
        os.utime(other, ns=(time, time))
        other.replace(source)
        answer = download(url)
        assert (answer.status, answer.body == MIXED.encode()) == (status, status == 200)


def test_ranges(fragment, serve):
    ran = fragment(MIXED)
    url, content = f"{serve(ran.dest)}{execution(ran)}/input", MIXED.encode()
    for header, part in ("0-9", content[:10]), ("5-", content[5:]), ("-4", content[-4:]), ("3-99999", content[3:]):
        answer = download(url, {"Range": f"bytes={header}"})
        assert (answer.status, answer.body) == (206, part)
    assert download(url, {"Range": "bytes=99999-"}).status == 416
    assert download(url, {"Range": "lines=1"}).body == content


def test_a_large_document_is_streamed(job, serve):
    ran = job("split", (b"x" * 999 + b"\n") * 48_000, records=48_000)
    url = fetch(f"{serve(ran.dest)}{execution(ran)}/pieces/0/output").headers["Location"]
    tracemalloc.start()
    try:
        with urlopen(url) as response:
            size = sum(map(len, iter(lambda: response.read(1 << 16), b"")))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert size == 48_000_000
    assert peak < size / 3


@pytest.mark.parametrize(
    ("query", "controls"),
    [
        ({"set": "846", "partner": "S", "controlNumber": "3"}, ["0003"]),
        ({"partner": "s_r", "controlNumber": "000000001"}, ["0001", "0002", "0003", "0004"]),
        ({"set": "850"}, []),
        ({"partner": "nobody"}, []),
    ],
)
def test_filters(fragment, query, controls):
    found = Counted(fragment(MIXED).dest).all("/transactions", pageSize=1, **query)
    assert [item["x12"]["metadata"]["transaction"]["controlNumber"] for item in found] == controls


def test_a_users_guide_comes_from_its_run(fragment, tmp_path):
    (tmp_path / "my guide.yaml").write_text(export.as_yaml(catalog.find("846", "004010")), "utf-8")
    ran = fragment(MIXED, "--guide", tmp_path / "my guide.yaml")
    detail = ran.details("transaction")[0]
    guide_id = detail["x12"]["transactionSetting"]["guideId"].replace(" ", "%20").replace("/", "%2F")
    guide = Counted(ran.dest).get(f"/guides/{guide_id}", executionId=detail["fileExecutionId"])
    loops = [node["loopName"] for area in guide["areas"] for node in area["entries"] if node["isDefault"]]
    assert (guide["builtIn"], loops) == (False, ["LIN"])


def test_every_route_answers_as_the_openapi_document_says(fragment, serve):
    ran = fragment(DAMAGED.replace("QTY*33*1~", "QTY*33*x~"), "--ack")
    api, detail = serve(ran.dest), ran.details("transaction")[0]
    document = fetch(f"{api}/openapi.json").json
    validate(document)
    assert all("post" in document["paths"].pop(path) for path in ("/executions/retry", "/webhooks/replay"))
    refusal = fetch(f"{api}/executions/retry", method="POST")
    assert refusal.status == 409 and "Run the same command again" in refusal.json["message"]
    values = {"execution_id": detail["fileExecutionId"], "transaction_id": detail["transactionId"]}
    for path, item in document["paths"].items():
        if "/reject" in path:  # a run with --ack rejects no item, so test_withheld.py has these
            continue
        if path.endswith("/records"):  # only a split has these, in test_finding.py
            continue
        answer = fetch(api + path.format(**values, index=0, guide_id="846-004010"))
        schema = item["get"]["responses"][str(answer.status)]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(answer.json)
        assert answer.json.get("items") != [] or path.endswith(("/deliveries", "/webhooks")), path
        assert answer.headers["Cache-Control"] == "no-store"


def test_ids_and_tokens_are_strict(fragment, serve):
    ran = fragment(MIXED)
    api, known = serve(ran.dest), f"/transactions/{ran.details('transaction')[0]['transactionId']}"
    odd = ["..", "%2e%2e%2f%2e%2e", "..%5c..", "%00", "-1", "1e3", "%D9%A1", "0%0A", "9" * 5000, "a" * 32]
    places = ["/executions/{}", "/executions/{}/input", "/transactions/{}/output", known + "/fragments/{}/output"]
    places += [f"{path}?{name}={{}}" for path in ("/executions", "/transactions") for name in ("pageToken", "pageSize")]
    for text in odd:
        assert {fetch(api + place.format(text)).status for place in places} == {400}, text
        assert fetch(f"{api}/guides/{text}").status == 404
    for path in ("/console/../ids.py", "/console/..%2Fids.py", "/downloads/../.bytesaw/index", "/downloads/in.edi"):
        assert fetch(api.removesuffix(PREFIX) + path).status == 404
    assert fetch(f"{api}/transactions?pageSize=501").status == 400
    assert fetch(f"{api}/transactions?pageToken=t.99.0").status == 400
    assert fetch(f"{api}/transactions", method="POST").status == 405


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_sites_page_is_refused(fragment, serve, headers):
    ran = fragment(MIXED)
    api = serve(ran.dest)
    for url in (f"{api}/transactions", fetch(f"{api}{execution(ran)}/input-url").json["documentDownloadUrl"]):
        assert fetch(url, headers).status == 403
        allowed = fetch(url, {"Sec-Fetch-Site": "same-origin"})
        assert (allowed.status, allowed.headers["X-Content-Type-Options"]) == (200, "nosniff")
        assert not any(name.lower().startswith("access-control") for name in allowed.headers)


@pytest.mark.parametrize("damage", [b"", b'{"version": 1', b"\0" * 64])
@pytest.mark.parametrize("record", ["run", "manifest", "outcome", "receipt", "feed"])
def test_a_damaged_record_hides_no_other_run(fragment, serve, record, damage):
    sound = fragment(MIXED)
    other = sound.dest.with_name("other.edi")
    other.write_text(interchange(inventory(2), control=2))
    ran = run_job("fragment", other, sound.dest)
    api, run_id = serve(sound.dest), ran.manifest["run"]["id"]
    own = f"/transactions/{ran.details('transaction')[0]['transactionId']}"
    key, route = {
        "run": (layout.run(run_id), execution(ran)),
        "manifest": (layout.manifest(run_id), own),
        "outcome": (layout.outcome(run_id, 1), execution(ran)),
        "receipt": (layout.receipt(run_id, 0), own),
        "feed": (layout.feed(2), None),
    }[record]
    (sound.dest / key).write_bytes(damage)
    for path, count in ("/executions", 1), ("/transactions", 4):
        names = [item["source"]["name"] for item in Counted(sound.dest).all(path, pageSize=1)]
        assert names.count("in.edi") == count
    if route:
        answer = fetch(api + route)
        assert (answer.status, answer.json["code"], key in answer.json["message"]) == (500, "DAMAGED_RECORD", True)


def test_a_transaction_has_only_its_own_warnings_though_another_shares_its_number(fragment):
    odd = transaction("846", ["BIA*00*SI*R1*20240101", "LIN*1*SK*A", "LIN*2*SK*B", "LIN*3*SK*C", "QTY*33*MANY"])
    ran = fragment(interchange(inventory(3)) + interchange(odd, control=2), "--batch-size", 2)
    store = Counted(ran.dest)
    sound, warned = (
        store.all(f"/transactions/{each['transactionId']}/warnings") for each in ran.details("transaction")
    )
    assert sound == []
    assert [(place["transaction"], place["fragment"]) for each in warned for place in each["locations"]] == [(2, 1)]


def test_acknowledgments_are_listed_and_served(fragment, serve):
    ran = fragment(MIXED + interchange(inventory(2), control=2), "--ack")
    api = serve(ran.dest)
    assert_artifacts_resolve(ran, api)
    listed = Counted(ran.dest).all(execution(ran) + "/acknowledgments", pageSize=1)
    linked = [with_api_urls("acknowledgment.created.v1", d, "http://localhost") for d in ran.details("acknowledgment")]
    assert [each["artifacts"] for each in listed] == [each["artifacts"] for each in linked]
    assert [each["acknowledgmentIndex"] for each in listed] == [0, 1]
    assert fetch(f"{api}{execution(ran)}/acknowledgments/2/output").status == 404


def test_an_execution_shows_what_is_duplicate(fragment, tmp_path):
    first = fragment(MIXED.replace("*T*:", "*P*:"))
    (tmp_path / "again.edi").write_bytes(first.dest.with_name("in.edi").read_bytes())
    store, again = Counted(first.dest), run_job("fragment", tmp_path / "again.edi", first.dest)
    original, found = store.get(execution(first)), store.get(execution(again))
    assert (found["status"], found["duplicateOf"]) == ("COMPLETED", [original["executionId"]])
    assert found["totals"]["transactions"] == {"announced": 0, "heldBack": 0, "duplicate": 4}
    assert found["records"]["duplicate"] == original["records"]["written"]
    assert store.all(execution(again) + "/transactions") == original["duplicateOf"] == []
