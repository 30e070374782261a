"""Works out a factorial or a binomial coefficient of plain whole numbers, such as (4 − 1)!."""

from math import comb, factorial

from derivations.terms.operators import Op
from derivations.terms.term import Term, num

# 200! has 375 digits, which is about the longest number that may be written.
_LARGEST = 200


def counted(name: str, arguments: tuple[Term, ...]) -> Term | None:
    """Return the number that the function "factorial" or "binom" has at these arguments.

    Return None for any other function, and unless 0 ≤ k ≤ n ≤ 200 for whole numbers n and k.
    """
    if name not in ("factorial", "binom"):
        return None
    match name, [_whole_number(each) for each in arguments]:
        case "factorial", [int(n)] if 0 <= n <= _LARGEST:
            return num(factorial(n))
        case "binom", [int(n), int(k)] if 0 <= k <= n <= _LARGEST:
            return num(comb(n, k))
    return None


def _whole_number(term: Term) -> int | None:
    """Return the value of a whole number or a sum of them, or None for any other term."""
    parts = term.args if term.op == Op.ADD else (term,)
    are_whole = all(part.op == Op.NUM and part.data.denominator == 1 for part in parts)
    return sum(int(part.data) for part in parts) if are_whole else None
