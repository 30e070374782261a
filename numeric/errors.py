"""The error raised for data that cannot be used."""


class DataError(ValueError):
    """The data cannot be read or fitted. The message names the place and the cause."""


class MissingColumnError(DataError):
    """A data file lacks some of the columns that were asked for. `names` holds those."""

    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names


class RepeatedColumnError(DataError):
    """Raised when one column of a data file is asked for twice, perhaps under two spellings such as x and X.

    `first` and `second` hold the two names.
    """

    def __init__(self, first: str, second: str) -> None:
        super().__init__(f"column {second!r} is given twice")
        self.first, self.second = first, second
