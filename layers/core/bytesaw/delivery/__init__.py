"""Sending files to an SFTP or FTP server, each once. Only `destination` and `ledger` are quick to import."""
