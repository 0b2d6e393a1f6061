"""`bytesaw retry`: a new attempt at an execution that failed in a stack."""

import click

from bytesaw.api.problems import Problem
from bytesaw.cli import report
from bytesaw.errors import UsageError


@click.command("retry", epilog="Example: bytesaw retry 01234567-89ab-cdef-0123-000000000000 --stack bytesaw")
@click.argument("execution_id")
@click.option("--stack", required=True, metavar="NAME", help="The stack that ran it.")
@click.option("--current-settings", is_flag=True, help="Use the settings as they are now, not as the run had them.")
def command(execution_id: str, stack: str, current_settings: bool) -> None:
    """Try a stack's failed execution again, skipping finished work.

    EXECUTION_ID is the fileExecutionId of its file.failed.v2. To resume a local run, run the same command again.
    """
    from bytesaw.api import retries  # slow to import

    try:
        answer = retries.ask(_start_function(stack), retries.Retry(execution_id, current_settings))
    except Problem as problem:
        message = report.printable(str(problem))
        raise (UsageError(message) if problem.status < 500 else click.ClickException(message)) from None
    state = "has started" if answer["started"] else "is already under way"
    click.echo(f"Attempt {answer['attempt']} of execution {answer['executionId']} {state}.")
    if answer["executionId"] != execution_id.lower():
        click.echo("That is a new execution, because the current settings shape pieces differently.")


def _start_function(stack: str) -> str:
    import boto3  # slow to import
    from botocore.exceptions import ClientError

    try:
        [found] = boto3.client("cloudformation").describe_stacks(StackName=stack)["Stacks"]
    except ClientError as error:
        if error.response.get("Error", {}).get("Code") != "ValidationError":
            raise
        raise UsageError(f"There is no stack {stack} in this account and Region.") from None
    for output in found.get("Outputs", ()):
        if output["OutputKey"] == "StartFunction":
            return str(output["OutputValue"])
    raise UsageError(f"The stack {stack} has no StartFunction output. Name a bytesaw stack.")
