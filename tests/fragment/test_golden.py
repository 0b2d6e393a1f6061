from tests.support import DATA, load, path_of


def shape(value):
    if isinstance(value, dict):
        return {key: shape(inner) for key, inner in value.items()}
    return [shape(inner) for inner in value] if isinstance(value, list) else type(value)


def test_the_846_gives_stedis_artifacts_and_event_fields(fragment, shared):
    ran = fragment(DATA / "inventory.edi")
    assert (ran.status, ran.err) == (0, "")
    for kind, event in zip(("fragment", "transaction"), ran.events[:2], strict=True):
        golden = load(shared / f"golden/846/{kind}.webhook.json")
        assert load(path_of(event["detail"]["artifacts"][-1]["url"])) == golden["artifact"]["detail"]
        assert event["detail"].pop("idempotencyKey")
        assert (event["detail"].pop("warningCount"), event["detail"].pop("rejectedItemCount")) == (0, 0)
        assert shape(event) == shape(golden["event"])
    for field in ("partnership", "fragments", "mode", "direction"):
        assert event["detail"][field] == golden["event"]["detail"][field]
    assert event["detail"]["x12"]["metadata"] == golden["event"]["detail"]["x12"]["metadata"]


def test_a_real_846_is_cut_into_batches_with_nothing_unmapped(fragment, shared):
    ran = fragment(shared / "corpus/Stedi-Demos+read-edi-demo/input-846.edi")
    assert [len(each["item_identification_LIN_loop"]) for each in ran.fragments()] == [800, 800, 419]
    assert ran.warnings == {}
    assert not any(b"x-unmapped" in content for content in ran.files.values())


def test_every_artifact_resolves_and_has_its_true_size(fragment):
    ran = fragment(DATA / "inventory.edi", "--batch-size", 5)
    artifacts = [artifact for event in ran.events for artifact in event["detail"]["artifacts"]]
    assert len(artifacts) == 4 + 2 + 1
    assert all(path_of(artifact["url"]).stat().st_size == artifact["sizeBytes"] for artifact in artifacts)
    source = (DATA / "inventory.edi").read_bytes()
    assert path_of(artifacts[4]["url"]).read_bytes() == source[source.index(b"ST*") : source.index(b"\nGE*")]
    assert ran.outcome["detail"]["totals"] == {
        "transactions": {"announced": 1, "heldBack": 0},
        "pieces": {"announced": 4, "heldBack": 0},
    }
