"""What joins the pipeline to Lambda, Step Functions and EventBridge. The CLI does not need it."""
