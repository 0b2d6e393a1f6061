"""The secret parts of the URLs that a user typed. Records hold only the public part, so the secrets wait here."""


class Refused(Exception):
    """The server is not trusted, or does not let us in. Trying again would only lock the account."""


class Credentials:
    """Passwords and signed queries by public URL. They live in memory only."""

    def __init__(self) -> None:
        self._secrets: dict[str, str] = {}

    def keep(self, public_url: str, secret: str | None) -> None:
        """None forgets what an earlier URL gave."""
        if secret is None:
            self._secrets.pop(public_url, None)
        else:
            self._secrets[public_url] = secret

    def get(self, public_url: str) -> str | None:
        return self._secrets.get(public_url)

    def clear(self) -> None:
        self._secrets.clear()


# One for the process, as there is one command line. Steps load their run from the store, and ask here to log in.
typed_credentials = Credentials()
