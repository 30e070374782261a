"""The error raised for data that cannot be used."""


class DataError(ValueError):
    """The data cannot be read or fitted. The message names the place and the cause."""
