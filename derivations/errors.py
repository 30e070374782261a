"""The two ways in which a call can fail."""


class InputError(ValueError):
    """The user's input cannot be used. The message names the place and the cause."""


class JudgesDisagreeError(RuntimeError):
    """The kernel proved what `numeric` refutes: a fault in betahat, never a verdict."""
