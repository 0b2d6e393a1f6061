"""Alarms, keys, boundaries and roles, read from the resources that SAM makes of the template."""

import json
import re
import subprocess
from fnmatch import fnmatchcase

import pytest

from bytesaw.pipeline import layout
from scripts import emulator

pytestmark = pytest.mark.stack

# Run by the SAM CLI's Python. The translator wants the code to be in S3 already.
TRANSFORM = """
import json, pathlib
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse
template = yaml_parse(pathlib.Path("template.yaml").read_text())
for resource in template["Resources"].values():
    for name in {"CodeUri", "ContentUri", "DefinitionUri"} & resource["Properties"].keys():
        resource["Properties"][name] = "s3://bucket/key"
print(json.dumps(Translator({}, Parser()).translate(template, {})["Resources"]))
"""
NOTHING = {"Ref": "AWS::NoValue"}
KEY = {"Fn::If": ["WithKey", {"Ref": "KmsKeyArn"}, NOTHING]}
MACHINE = "arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:%s:${AWS::StackName}-pipeline"


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    """Gives the properties of every resource of a type, by name."""
    environment = emulator.environment(tmp_path_factory.mktemp("transform"))
    python = emulator.tool("sam").with_name("python")
    made = json.loads(subprocess.check_output([python, "-c", TRANSFORM], cwd=emulator.ROOT, env=environment))

    def of_type(kind):
        found = {name: each["Properties"] for name, each in made.items() if each["Type"] == f"AWS::{kind}"}
        assert found
        return found

    return of_type


def within(value):
    """Every mapping inside a value."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from within(each)


def listed(value):
    return value if isinstance(value, list) else [value]


def test_every_queue_that_nothing_reads_has_an_alarm_on_its_first_message(resources):
    read = {each["EventSourceArn"]["Fn::GetAtt"][0] for each in resources("Lambda::EventSourceMapping").values()}
    watched = {
        (alarm["Dimensions"][0]["Value"]["Fn::GetAtt"][0], alarm["MetricName"]): alarm["Threshold"]
        for alarm in resources("CloudWatch::Alarm").values()
        if alarm["Namespace"] == "AWS/SQS"
    }
    for name, queue in resources("SQS::Queue").items():
        if name not in read:
            assert watched[name, "ApproximateNumberOfMessagesVisible"] == 0
        elif "RedrivePolicy" not in queue:
            assert watched[name, "ApproximateAgeOfOldestMessage"] < queue["MessageRetentionPeriod"]


def test_a_queue_hides_a_message_for_six_of_its_functions_time_outs(resources):
    for mapping in resources("Lambda::EventSourceMapping").values():
        queue = resources("SQS::Queue")[mapping["EventSourceArn"]["Fn::GetAtt"][0]]
        assert (
            queue["VisibilityTimeout"] >= 6 * resources("Lambda::Function")[mapping["FunctionName"]["Ref"]]["Timeout"]
        )


def test_no_rule_has_a_boolean_inside_a_condition(resources):
    """CloudFormation may turn it into text, which EventBridge refuses."""
    for rule in resources("Events::Rule").values():
        chosen = [part["Fn::If"] for part in within(rule.get("EventPattern", {})) if "Fn::If" in part]
        assert not [value for part in within(chosen) for value in part.values() if isinstance(value, bool)]


def test_every_alarm_goes_to_the_topic_and_is_in_the_runbook(resources):
    runbook = (emulator.ROOT / "docs" / "operating.md").read_text()
    for name, alarm in resources("CloudWatch::Alarm").items():
        assert (alarm["AlarmActions"], alarm["ComparisonOperator"]) == ([{"Ref": "AlarmTopic"}], "GreaterThanThreshold")
        assert f"`{name}`" in runbook


def test_the_runbooks_query_finds_a_run_by_the_id_in_its_event(stack):
    [key] = re.findall(
        r'\$\.(\w+) = "\$EXECUTION_ID"', (emulator.ROOT / "docs" / "operating.md").read_text().replace("\\", "")
    )
    [outcome] = stack.run("logged.edi", b"not X12")

    def messages():
        lines = (json.loads(line[line.index("{") :]) for line in stack.logs().splitlines() if f'"{key}"' in line)
        return {line["message"] for line in lines if line[key] == outcome["detail"]["fileExecutionId"]}

    emulator.wait_for(lambda: messages() >= {"Run started", "Step ended"}, "the run's log lines", 30)


def test_bad_input_gives_the_metric_that_the_alarm_watches(resources, stack):
    alarm = resources("CloudWatch::Alarm")["RunsFailedAlarm"]

    def metrics():
        lines = (line for line in stack.logs().splitlines() if f'"{alarm["MetricName"]}"' in line)
        return [json.loads(line[line.index("{") :]) for line in lines]

    before = len(metrics())
    stack.run("alarming.edi", b"not X12")
    metric = emulator.wait_for(lambda: metrics()[before:], "the metric", 30)[-1]
    [declared] = metric["_aws"]["CloudWatchMetrics"]
    assert declared["Namespace"] == alarm["Namespace"]
    # CloudWatch matches only the exact set of dimensions.
    assert declared["Dimensions"] == [["stack"]]
    assert alarm["Dimensions"] == [{"Name": "stack", "Value": {"Ref": "AWS::StackName"}}]
    assert metric["stack"] == "bytesaw"
    assert sum(listed(metric[alarm["MetricName"]])) > alarm["Threshold"]


def test_every_function_logs_to_a_group_with_retention(resources):
    for function in resources("Lambda::Function").values():
        group = resources("Logs::LogGroup")[function["LoggingConfig"]["LogGroup"]["Ref"]]
        assert group["RetentionInDays"] == {"Ref": "LogRetentionDays"}


def test_every_role_has_the_boundary_and_the_key_and_fits_iams_quota(resources):
    for role in resources("IAM::Role").values():
        assert role["PermissionsBoundary"] == {"Fn::If": ["WithBoundary", {"Ref": "PermissionsBoundaryArn"}, NOTHING]}
        assert {"Fn::If": ["WithKey", {"Ref": "UseKey"}, NOTHING]} in role["ManagedPolicyArns"]
        assert len(role["ManagedPolicyArns"]) <= 10


def test_the_customers_key_covers_everything_that_is_stored(resources):
    for kind in ("SQS::Queue", "SNS::Topic", "Logs::LogGroup", "SecretsManager::Secret"):
        for each in resources(kind).values():
            assert KEY in (each.get("KmsMasterKeyId"), each.get("KmsKeyId"))
    for bucket in resources("S3::Bucket").values():
        assert {"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": {"Ref": "KmsKeyArn"}} in within(bucket)


def test_the_public_url_has_both_permissions_that_lambda_asks_for(resources):
    public = [each for each in resources("Lambda::Permission").values() if each["Principal"] == "*"]
    assert {(each["Action"], each.get("InvokedViaFunctionUrl")) for each in public} == {
        ("lambda:InvokeFunctionUrl", None),
        ("lambda:InvokeFunction", True),
    }


def test_the_state_machines_role_allows_what_its_definition_does_and_no_more(resources):
    """The emulator does not enforce this role."""
    definition = json.loads((emulator.ROOT / "statemachine" / "pipeline.asl.json").read_text())
    machine = resources("StepFunctions::StateMachine")["Pipeline"]
    assert machine["StateMachineName"] == {"Fn::Sub": "${AWS::StackName}-pipeline"}
    items = f"{layout.SCRATCH}*/items/*"
    assert fnmatchcase(layout.map_input("run", "process"), items)

    def substituted(text):
        return machine["DefinitionSubstitutions"][text.removeprefix("${").removesuffix("}")]

    needed = []
    for part in within(definition):
        if part.get("Resource") == "arn:aws:states:::lambda:invoke":
            needed.append(("lambda:InvokeFunction", substituted(part["Parameters"]["FunctionName"])))
        elif "Resource" in part:
            assert part["Resource"] == "arn:aws:states:::s3:getObject"
            bucket = substituted(part["Parameters"]["Bucket"])["Ref"]
            needed.append(("s3:GetObject", {"Fn::Sub": f"${{{bucket}.Arn}}/{items}"}))
        elif part.get("Mode") == "DISTRIBUTED":
            needed.append(("states:StartExecution", {"Fn::Sub": MACHINE % "stateMachine"}))
            needed += [
                (f"states:{verb}Execution", {"Fn::Sub": MACHINE % "execution" + ending})
                for verb in ("Describe", "Stop", "Redrive")
                for ending in (":*", "/*")
            ]

    role = resources("IAM::Role")[machine["RoleArn"]["Fn::GetAtt"][0]]
    statements = [part for part in within(role["Policies"]) if "Action" in part]
    assert all(each.keys() == {"Effect", "Action", "Resource"} and each["Effect"] == "Allow" for each in statements)
    allowed = [(a, r) for each in statements for a in listed(each["Action"]) for r in listed(each["Resource"])]
    assert set(map(json.dumps, allowed)) == set(map(json.dumps, needed))
    [tracing] = [each for each in role["ManagedPolicyArns"] if {"Ref": "UseKey"} not in within(each)]
    assert "xray" in tracing.lower()
