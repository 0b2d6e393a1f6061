"""Sending files to an SFTP server, each once. Only `destination` and `ledger` are quick to import."""
