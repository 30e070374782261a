"""The exceptions that a call to betahat can raise."""


class InputError(ValueError):
    """The user's input cannot be used. The message names the place and the cause."""


class JudgesDisagreeError(RuntimeError):
    """Raised when one of betahat's independent checks proves a claim that another refutes.

    The checks are the proof kernel, evaluation on concrete samples, and SymPy. This is a fault in betahat, so no
    verdict is given.
    """
