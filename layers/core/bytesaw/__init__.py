"""Cut very large business files into pieces that downstream systems can take."""

__version__ = "0.1.0"

TYPE_CHECKING = False  # type checkers take it as true, and `typing` is slow to import
if TYPE_CHECKING:
    from bytesaw.errors import Error, SourceError, UsageError
    from bytesaw.findings import Counts, Fault, WarningCount
    from bytesaw.library.functions import fragment, items, partition, split
    from bytesaw.library.results import Piece, Result, RunFailed, RunResult
else:

    def __getattr__(name: str) -> object:
        """Every command, worker and handler imports this package, so the API loads only when it is used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        modules = ("errors", "findings", "library.results", "library.functions")
        loaded = (import_module(f"{__name__}.{module}") for module in modules)
        return next(getattr(module, name) for module in loaded if hasattr(module, name))

    def __dir__() -> list[str]:
        return [*globals(), *__all__]


__all__ = [
    "Counts",
    "Error",
    "Fault",
    "Piece",
    "Result",
    "RunFailed",
    "RunResult",
    "SourceError",
    "UsageError",
    "WarningCount",
    "fragment",
    "items",
    "partition",
    "split",
]
