"""Assumptions that authors often leave unsaid, as candidates for what a failing step needs."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from derivations.notes.reading.interpretation import Interpretation
from derivations.notes.reading.ledger import Ledger
from derivations.notes.reading.statements import Statement
from derivations.notes.reading.symbols import at_i, bare, parts
from derivations.terms.lettering import is_capital
from derivations.terms.models import i
from derivations.terms.setting import Assumption, Kind
from derivations.terms.term import ONE, ZERO, Term, by_key, equal, mean, node, num, sym

Facts = tuple[Assumption, ...]
_NOISE = ("u", "e", "v", r"\varepsilon", r"\epsilon")
_OF_LAWS = frozenset({"independent", "uncorrelated", "centred", "normal", "symmetric"})
_PARAMETER = re.compile(r"\\(lambda|theta|mu|pi)|[mp]")
_LARGEST_SAMPLE = 10**6


class Candidate(NamedTuple):
    facts: Facts
    # Whether the words nearby point to it.
    is_hinted: bool


def candidates(ledger: Ledger, at: Statement, found: Interpretation) -> Iterator[Candidate]:
    free = by_key(frozenset().union(*[term.free for term in found.terms]))
    yield Candidate(_constraints(node("!=", a, b) for a, b in combinations(free[:4], 2)), True)
    for cue, facts in (*_of_data(at, found), *_of_matrices(at, found)):
        yield Candidate(facts, cue in at.paragraph.cues)
    yield from _of_dummies(ledger, at, found)
    yield from (Candidate(facts, False) for facts in _of_size(found))
    for facts in _of_laws(found):
        hints = {"standard"} if any(fact.kind == "variance" for fact in facts) else _OF_LAWS
        yield Candidate(facts, not hints.isdisjoint(at.passage.cues))


def _constraints(relations: Iterable[Term]) -> Facts:
    return tuple(Assumption("constraint", value=relation) for relation in relations)


def _each(kind: Kind, subjects: Iterable[Term], value: Term | None = None) -> Facts:
    return tuple(Assumption(kind, (subject,), value) for subject in subjects)


def _arbitrary(found: Interpretation) -> list[str]:
    return [name for name in sorted(found.setting.reach(*found.terms)) if not found.setting.meaning(name)]


def _of_laws(found: Interpretation) -> Iterator[Facts]:
    """What is taken for granted of random variables, weakest first."""
    setting = found.setting
    names = [name for name in _arbitrary(found) if name in setting.random and name.count("#") < 2]
    subjects = [at_i(name) for name in names]
    sequences = tuple(each for each in subjects if each.args)
    has_law = {(fact.kind, fact.subjects[0]) for fact in setting.assumptions if fact.subjects}
    lawless = [each for each in subjects if ("mean", each) not in has_law][:3]
    centred = _each("mean", [each for each in lawless if parts(each.data).letter in _NOISE], ZERO)
    independent, normal = _each("independent", sequences), _each("normal", subjects)
    apart = (Assumption("unrelated", tuple(subjects)),) if len(subjects) > 1 else ()
    alike = (Assumption("identical", sequences), Assumption("independent", sequences)) if sequences else ()
    pairs = [(a, b) for a, b in combinations(subjects, 2) if a.free == b.free][:3]
    yield _each("uncorrelated", sequences)
    yield from (_constraints([equal(node("Cov", a, b), ZERO)]) for a, b in pairs)
    yield from (centred, independent, apart, alike, (*centred, *independent, *apart), (*centred, *alike, *apart))
    yield from ((*independent, *normal), (*centred, *independent, *apart, *normal))
    means = [fact.value for fact in setting.assumptions if fact.kind == "mean" and fact in found.customary]
    yield from (_constraints([equal(value, ZERO)]) for value in means if value and value.op == "sym")
    yield from (_each("mean", [each], ZERO) for each in lawless)
    letters = [sym(name) for name in _arbitrary(found) if _PARAMETER.fullmatch(name) and name not in setting.random]
    yield from (_each("mean", [each], letter) for each in lawless[:1] for letter in letters[:2])
    unit = _each("variance", [each for each in lawless if ("variance", each) not in has_law], ONE)
    yield (*_each("mean", lawless, ZERO), *unit, *independent, *apart, *normal) if lawless else ()


def _of_data(at: Statement, found: Interpretation) -> Iterator[tuple[str, Facts]]:
    """Centred data, or a coefficient that is zero; each with the cue that calls for it."""
    setting, model, cues = found.setting, found.model, at.passage.cues | at.section.cues
    names = [name for name in _arbitrary(found) if name.count("#") == 1 and name not in setting.random]
    data = [sym(name, i) for name in names if parts(name).letter in "xyzXYZD"]
    data += [model.variable(model.response)] if model and not model.is_matrix else []
    centred = _constraints(equal(mean(each, i, setting.size), ZERO) for each in dict.fromkeys(data))
    has_deviations = all(at.section.census[name] for name in ("x_{#}", "X_{#}", "mean"))
    if ("centred" in cues and not has_deviations) or (
        model and not any(map(at.section.census.get, ("mean", "S_{xx}")))
    ):
        yield from (("centred", facts) for facts in (*[(each,) for each in centred[:3]], centred))
    for cue in sorted(cues & {"origin", "hypothesis"}) if model else ():
        parameters = [name for name in _arbitrary(found) if model and name in model.parameters][:3]
        yield from ((cue, _constraints([equal(sym(name), ZERO)])) for name in parameters)


def _of_dummies(ledger: Ledger, at: Statement, found: Interpretation) -> Iterator[Candidate]:
    """A variable that is 0 or 1 is its own square."""
    names = [name for name in _arbitrary(found) if name.count("#") == 1 or name in found.setting.random]
    for name in [name for name in names if name.count("#") < 2 and parts(name).letter not in _NOISE][:3]:
        variable, is_customary = at_i(name), parts(name).letter in ("D", "I")
        is_said = is_customary or ledger.said("once binary", bare(name), at.position) is not None
        if is_said or "binary" in at.passage.cues | at.section.cues:
            yield Candidate(_constraints([equal(variable**2, variable)]), is_said or "binary" in at.paragraph.cues)


def _of_matrices(at: Statement, found: Interpretation) -> Iterator[tuple[str, Facts]]:
    names = [name for name in _arbitrary(found) if "#" not in name and name not in (*found.setting.shapes, *"XYZ")]
    square = [sym(name) for name in names if is_capital(parts(name).letter)][:3]
    if at.section.has_matrices and square:
        symmetric = _constraints(equal(node("transpose", each), each) for each in square)
        yield from (("symmetric", facts) for facts in (*[(each,) for each in symmetric], symmetric))
        for fact, each in zip(symmetric, square, strict=True) if "idempotent" in at.paragraph.cues else ():
            yield "idempotent", (fact, *_constraints([equal(each * each, each)]))


def _of_size(found: Interpretation) -> Iterator[Facts]:
    """A number in the step may be the size of its sample; so may the last of x_1, x_2, x_3."""
    size, within = found.setting.size, [part for term in found.terms for part in term.walk()]
    numerals = sorted({part.data for part in within if part.op == "num" and 2 < part.data < _LARGEST_SAMPLE})[:2]
    members = sorted(arg.data for part in within if part.op == "sym" for arg in part.args if arg.op == "num")[-1:]
    for value in dict.fromkeys([*numerals, *members]) if size.names <= found.setting.reach(*found.terms) else ():
        if value.denominator == 1 and value > 1:
            yield _constraints([equal(size, num(value))])
