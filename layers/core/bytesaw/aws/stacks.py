"""Finds a deployed stack's parts, for the commands that take --stack."""

from bytesaw.errors import UsageError


def outputs(stack: str, *names: str) -> list[str]:
    import boto3  # slow to import
    from botocore.exceptions import ClientError

    try:
        [found] = boto3.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    except ClientError as error:
        if error.response.get("Error", {}).get("Code") != "ValidationError":
            raise
        raise UsageError(f"There is no stack {stack} in this account and Region.") from None
    values = {output["OutputKey"]: output["OutputValue"] for output in found.get("Outputs", ())}
    for name in names:
        if name not in values:
            raise UsageError(f"The stack {stack} has no {name} output. Name a bytesaw stack.")
    return [values[name] for name in names]
