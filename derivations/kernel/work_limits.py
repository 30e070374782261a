"""Why the kernel stops short of a normal form, and the counts that bound its work."""

MAX_WORK = 20_000_000  # products of two monomials, in one claim
MAX_TERMS = 200_000  # in one polynomial
MAX_FACTORED = 4_000  # terms of a polynomial that must be factored
MAX_DEGREE = 120
MAX_BITS = 100_000  # of a power of a number
MAX_STEPS = 60_000  # terms normalised, in one claim
MAX_ATOMS = 1_500
MAX_WRITTEN_OUT = 12  # a sum with more terms than this is kept as a sum
MAX_LINKED_SUMS = 5  # nested sums that do not separate
MAX_RANDOM_FACTORS = 12  # in one moment
MAX_REGRESSORS = 5
MAX_RULES = 60  # for rewriting products of matrices, before no more are derived
MAX_DERIVED_RULE = 8  # letters


class RationError(Exception):
    """The caller has allowed no more work. It says nothing of the claim."""


class Meter:
    """Work done so far, for callers that ration their questions. It can stop the kernel, but never sways it."""

    STEP = 20  # A term normalised takes about as long as this many products of monomials.
    work = 0
    ceiling = float("inf")

    def add(self, work: int) -> None:
        self.work += work
        if self.work > self.ceiling:
            raise RationError


meter = Meter()


class OutOfReachError(Exception):
    """The kernel cannot follow this term. It says nothing of whether a claim is true."""


class UndefinedError(Exception):
    """The term has a value on no sample."""


class RejectedError(Exception):
    """A certificate does not show its claim."""


def within(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise OutOfReachError(f"too large: more than {limit:,} {what}")
