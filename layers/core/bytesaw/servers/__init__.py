"""Logging in to S3 and to file servers, for sources, stores and delivery alike."""
