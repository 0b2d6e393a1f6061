"""Pushing events to HTTP receivers, in Stedi's shape and signed by the Standard Webhooks scheme."""
