"""Equations being solved: what the rows of a passage may follow from, and which symbols are their unknowns."""

from derivations.notes.reading.claims import Frame, interpret
from derivations.notes.reading.ledger import Hypothesis, Ledger, before
from derivations.notes.reading.statements import Link
from derivations.notes.reading.symbols import has_moments, hatted, parts, unhatted
from derivations.terms.term import ZERO, Term, equal, node

# How many formulas after its last mention an objective may still be being solved.
_REACH = 40


def _is_own(hypothesis: Hypothesis, link: Link) -> bool:
    other = hypothesis.link
    is_later = other is not None and link.role != "claim" and other.position > link.position
    return other is not None and (other.statement.chain is link.statement.chain or is_later)


def supposed(ledger: Ledger, link: Link) -> Frame:
    """The hypotheses in force."""
    near = ledger.hypotheses_near(link.statement)
    active = [each for each in near if each.start <= link.position < each.end and not _is_own(each, link)]
    return Frame(tuple(reversed([each for each in active if each.link and each.link.role == "hypothesis"])))


def _first_order(ledger: Ledger, link: Link) -> list[Hypothesis]:
    """Each derivative of the latest objective is zero, once the text sets out to solve."""
    at = link.statement
    objectives = before(ledger.objectives.get(at.section, ()), at.position)
    is_set = any(each.link and each.link.role == "equation" for each in ledger.hypotheses_near(at))
    if (
        not objectives
        or not (is_set or "solving" in at.passage.cues | at.section.cues)
        or at.position - objectives[0].start > _REACH
    ):
        return []
    latest = objectives[0].function
    name = latest.data if latest.op in ("sym", "call") else None
    same = [each for each in objectives if each.function is latest or (name and each.function.data == name)]
    same = [
        each
        for each in same
        if each.variable.op != "sym" or each is objectives[0] or not ledger.is_redefined(name, each.start, at.position)
    ]
    slopes = {each.variable: node("diff", each.function, each.variable) for each in reversed(same)}
    found = interpret(ledger, at, list(slopes.values()), {})
    behind = found.setting.reach(*[term.args[0] for term in found.terms if term.op == "diff"])
    entry = found.entries.get(name or "")
    is_stale = (
        entry is not None
        and entry.link is not None
        and entry.start not in at.section
        and latest.op == "sym"
        and len(latest.data) == 1
    )
    if is_stale or found.functions or not all(term.args[1].names <= behind for term in found.terms):
        return []
    return [Hypothesis(equal(slope, ZERO), at.position, at.position + 1) for slope in slopes.values()]


def _variables(relations: list[Term]) -> list[str]:
    slopes = [part for relation in relations if "diff" in relation.ops for part in relation.walk() if part.op == "diff"]
    return sorted({name for slope in slopes for name in slope.args[1].names})


def solving(ledger: Ledger, link: Link) -> Frame | None:
    """The equations that have been set up before this row, if there are any. A hat on an unknown marks its solution."""
    at = link.statement
    earlier = [
        each for each in ledger.hypotheses_near(at) if each.start <= at.position < each.end and not _is_own(each, link)
    ]
    equations = [each for each in earlier if each.link and each.link.role in ("equation", "premise")][:4]
    # Where the objective is known, a row that restates its derivative is checked against it, not taken as given.
    equations = _first_order(ledger, link) or [each for each in equations if "diff" not in each.relation.ops]
    # The errors are those at the true coefficients, not at the solution.
    has_error = any(parts(name)[:2] in (("", r"\varepsilon"), ("", r"\epsilon"), ("", "u")) for name in link.names)
    if not equations or any("diff" in term.ops for term in at.terms) or (has_error and equations[0].link is None):
        return None
    stated = [each.relation for each in equations]
    if any(map(has_moments, at.terms)) and not any(map(has_moments, stated)):
        return None
    variables = _variables(stated)
    if not variables:
        found = interpret(ledger, at, stated, {})
        behind = found.setting.reach(*found.terms)
        variables = [name for name in sorted(behind) if "#" not in name and not found.setting.meaning(name)]
        variables = [name for name in variables if name not in found.setting.size.names]
    aliases: dict[str, str] = {}
    for name in variables:
        twins = (hatted(name), unhatted(name), str(parts(name)._replace(above="*")))
        aliases |= {twin: name for twin in twins if twin not in variables and "#" not in name}
    if any(alias in at.names and name in at.names for alias, name in aliases.items()):
        return None  # The text tells the unknown from its solution.
    hypotheses = (*supposed(ledger, link).hypotheses, *equations)
    return Frame(hypotheses, tuple(variables), tuple(sorted(aliases.items())))
