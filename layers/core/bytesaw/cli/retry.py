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
    from bytesaw.aws import retry_request  # slow to import

    try:
        answer = retry_request.ask_stack(stack, retry_request.Retry(execution_id, current_settings))
    except Problem as problem:
        message = report.printable(str(problem))
        raise (UsageError(message) if problem.status < 500 else click.ClickException(message)) from None
    state = "has started" if answer["started"] else "is already under way"
    click.echo(f"Attempt {answer['attempt']} of execution {answer['executionId']} {state}.")
    if answer["executionId"] != execution_id.lower():
        click.echo("That is a new execution, because the current settings shape pieces differently.")
