"""Checks JSON Lines against what `guides schema` prints."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from tests.support import bytesaw


@cache
def validators(guide, loop=None):
    """By kind of line. As in `fragment`, a guide that lacks the loop keeps its own."""
    ran = bytesaw("guides", "schema", guide, *(["--loop", loop] if loop else []))
    if loop and ran.status:
        return validators(guide)
    schema = json.loads(ran.out)
    return {
        f"{kind}s": Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{kind}"})
        for kind in ("item", "transaction")
    }


def check_lines(files, guide_of=str, loop=None):
    """Raises unless every line passes. Gives how many there are."""
    count = 0
    for name, data in files.items():
        *_, folder, file = name.split("/")
        if (kind := file.partition("-")[0]) in ("items", "transactions"):
            for line in data.splitlines():
                validators(guide_of(folder), loop)[kind].validate(json.loads(line))
                count += 1
    return count
