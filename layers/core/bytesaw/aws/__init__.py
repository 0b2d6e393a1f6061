"""All that knows Lambda, Step Functions, EventBridge, SQS, Secrets Manager or CloudFormation.

The handlers in functions/ call it, and so do the commands that take --stack. S3 is in sources/, stores/ and servers/.
"""
