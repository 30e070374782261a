"""The exceptions that a call to betahat can raise."""


class InputError(ValueError):
    """The user's input cannot be used. The message names the place and the cause."""


class JudgesDisagreeError(RuntimeError):
    """One judge proved a claim that another refutes. This is a fault in betahat, so no verdict is given."""
