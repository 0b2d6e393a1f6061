import re
from collections import Counter

import boto3

from bytesaw import samples
from tests.examples.test_consumer import cloud, deliver, status  # noqa: F401


def test_each_claim_is_loaded_once_after_a_partly_failed_837_and_its_resend(cloud):  # noqa: F811
    one = b"".join(samples.claims(2500)).decode()
    start, end = one.index("ST*837"), one.index("GE*1*1")
    second = one[start:end].replace("*0001", "*0002").replace("CLM*A", "CLM*B")

    def file(last):
        return (one[:end] + last + one[end:].replace("GE*1*", "GE*2*")).encode()

    def loaded():
        s3 = boto3.client("s3")
        versions = s3.list_object_versions(Bucket="warehouse")["Versions"]
        bodies = (s3.get_object(Bucket="warehouse", Key=each["Key"])["Body"].read().decode() for each in versions)
        return Counter(value for body in bodies for value in re.findall(r'"([AB][0-9]+)"', body) if value in claims)

    claims = re.findall(r"CLM\*(\w+)", file(second).decode())
    cloud.configure("bytesaw.yaml", "routes: [{match: '*', job: fragment, batch_size: 2}]")
    damaged = cloud.run("claims.edi", file(second.replace("~SE*", "~SE*9")))
    deliver(*damaged, *damaged)
    assert status(damaged[0])["hasFaults"]
    assert loaded() == Counter(claim for claim in claims if claim.startswith("A"))

    corrected = cloud.run("claims.edi", file(second))
    deliver(*reversed(corrected), *damaged)
    assert status(corrected[0])["hasEverything"] and not status(corrected[0])["hasFaults"]
    assert len(claims) > 4 and loaded() == Counter(set(claims))
