"""Why the kernel stops short of a normal form, and the counts that bound its work."""

MAX_WORK = 20_000_000  # products of two monomials, in one claim
MAX_TERMS = 200_000  # in one polynomial
MAX_FACTORED = 4_000  # terms of a polynomial that must be factored
MAX_DEGREE = 120
MAX_BITS = 100_000  # of a power of a number
MAX_STEPS = 60_000  # terms normalised, in one claim
MAX_ATOMS = 1_500
MAX_WRITTEN_OUT = 12  # a sum with more terms than this is kept as a sum
MAX_LINKED_SUMS = 5  # nested sums of one size that do not separate
# The sums of any sizes in one moment or one nested sum. It allows two means of a layout with four indices.
MAX_SUMS_OF_ALL_SIZES = 8
MAX_RANDOM_FACTORS = 12  # in one moment
MAX_REGRESSORS = 5
MAX_RULES = 60  # for rewriting products of matrices, before no more are derived
MAX_DERIVED_RULE = 8  # letters


# Normalising one term takes about as long as this many products of two monomials.
WORK_PER_STEP = 20


class BudgetSpentError(Exception):
    """The caller's `WorkBudget` ran out. This says nothing of whether the claim is true."""


class WorkBudget:
    """The work that a caller allows, counted in products of two monomials. With no limit, it only counts.

    A budget can stop the kernel, but never changes an answer.
    """

    def __init__(self, limit: int | None = None) -> None:
        self.limit = limit
        self.spent = 0

    def spend(self, work: int) -> None:
        """Count some work. Raises BudgetSpentError if the total is then over the limit."""
        self.spent += work
        if self.limit is not None and self.spent > self.limit:
            raise BudgetSpentError


class OutOfReachError(Exception):
    """Raised when a term is too large for the kernel, or has no rule. This says nothing of whether a claim is true."""


class UndefinedError(Exception):
    """Raised when a term is undefined on every sample, as when it divides by something that is always zero."""


class RejectedError(Exception):
    """Raised when the kernel rejects a proposed proof (a certificate) as not showing its claim.

    This says nothing of whether the claim is true.
    """


def check_limit(count: int, limit: int, what: str) -> None:
    """Raise OutOfReachError if a count is over its limit. `what` names the things counted, for the message."""
    if count > limit:
        raise OutOfReachError(f"too large: more than {limit:,} {what}")
