"""The answers that are not results."""


class Problem(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def bad_request(message: str) -> Problem:
    return Problem(400, "BAD_REQUEST", message)


def not_found(message: str) -> Problem:
    return Problem(404, "NOT_FOUND", message)


def gone(message: str) -> Problem:
    return Problem(410, "GONE", message)
