"""What is random at a statement, and what is known of its law: as stated, or else as is customary."""

import re
from dataclasses import replace
from itertools import product

from derivations.notes.reading.draft import Draft
from derivations.notes.reading.ledger import Law
from derivations.notes.reading.regressions import ERROR_LETTERS, Model
from derivations.notes.reading.symbols import (
    at_i,
    bare,
    has_moments,
    member,
    moments_in,
    operands,
    outside_moments,
    parts,
    whole,
)
from derivations.terms.models import i, mu, sigma
from derivations.terms.randomness import guess_random
from derivations.terms.setting import Assumption, Definition, Setting
from derivations.terms.term import ONE, ZERO, Term, node, sym

_PLAIN_CONSTANT = re.compile(r"[abcknN]([_^].*)?")
_PARAMETER = re.compile(r"\\(alpha|beta|gamma|delta|theta|lambda|mu|sigma|rho|tau|phi|pi|Sigma|Omega)([_^].*)?")


def randomise(draft: Draft) -> None:
    position, seen = draft.at.position, sorted(draft.resolver.seen)
    for name in filter(draft.is_primitive, seen):
        said = {
            cue: each.start for cue in ("constant", "random") if (each := draft.ledger.said(cue, bare(name), position))
        }
        if said and (laws := draft.stated(name)):
            said["random"] = max(said.get("random", -1), laws[0].start)
        is_free = name not in draft.fixed and name not in draft.random
        if is_free and (draft.stated(name) or said) and not ("constant" not in said and _PARAMETER.fullmatch(name)):
            is_random = max(said, key=said.__getitem__) == "random" if said else True
            (draft.random if is_random else draft.fixed).add(name)
            draft.found.known.add(name)
    values = [law.fact.value for name in sorted(draft.random) for law in draft.stated(name) if law.fact.value]
    draft.fixed |= frozenset().union(*[value.names for value in values]) - draft.random
    _guess(draft)
    for name in sorted(draft.random):
        _assume_law(draft, name)
    _relate(draft)
    _unify_deviations(draft)


def _guess(draft: Draft) -> None:
    """An undeclared letter is random, unless custom fixes it; and custom never leaves a variance of nothing."""
    setting = Setting(draft.resolver.definitions, tuple(draft.facts), frozenset(draft.random), frozenset(draft.fixed))
    setting = replace(setting, shapes=draft.shapes(), size=draft.resolver.size)
    guessed = set(guess_random(setting, *draft.terms, widely=not draft.model and not draft.facts).random - draft.random)
    for moment in moments_in(*draft.terms):
        for operand in operands(moment):
            names = draft.reach(operand)
            if names.isdisjoint(draft.random | guessed) and (moment.op != "E" or operand.op == "sym"):
                free = [name for name in names - draft.fixed if draft.is_primitive(name)]
                free = [name for name in free if not _PLAIN_CONSTANT.fullmatch(name) or parts(name).below.isdigit()]
                is_all = not draft.random and not guessed and ZERO not in draft.terms and moment.op != "E"
                guessed.update(name for name in free if is_all or not _PARAMETER.fullmatch(name))
    if len(guessed | draft.random) > 1:
        outside = {part.data for term in draft.terms for part in outside_moments(term) if part.op == "sym"}
        guessed.discard(draft.resolver.ask("fixed letter", [""], sorted(guessed & outside)[:4]))
    if draft.model and (
        others := sorted(filter(draft.is_primitive, draft.reach(*draft.moments) - draft.fixed - guessed))
    ):
        guessed.add(draft.resolver.ask("random letter", [""], [name for name in others if "#" in name][:3]))
    draft.random |= guessed - {""}
    draft.random |= {
        name
        for name, call in draft.found.functions.items()
        if draft.reach(call) & draft.random or any(parts(each).accent for each in call.names)
    }


def _assume_law(draft: Draft, name: str) -> None:
    subject = at_i(name)
    if len(subject.args) > 1:
        return
    is_error = draft.model is not None and (whole(name) == draft.model.error or name in draft.new_errors)
    customary = _of_error(draft, draft.model, subject) if draft.model and is_error else _of_sample(draft, subject)
    for kind in ("mean", "variance", "uncorrelated", "normal"):
        usual: list[Law | Assumption | None] = [fact for fact in customary if fact.kind == kind]
        answers = [*draft.stated(name, kind), *usual]
        if kind == "uncorrelated" and usual and _is_denied(draft, name):
            answers = [*draft.stated(name, kind), None, *usual]
        if departure := is_error and draft.ledger.departure(kind, draft.at.position):
            since = [law for law in draft.stated(name, kind) if law.start >= departure.start]
            answers = list(dict.fromkeys([*since, None, *answers]))
        if answer := answers and draft.resolver.ask(f"{kind} of {name}", answers):
            fact = answer.fact if isinstance(answer, Law) else answer
            value = fact.value and draft.resolver.read(fact.value)
            given = _given(draft, subject) if is_error else tuple(c for c in fact.given if c.names <= draft.random)
            fact = replace(fact, value=value, given=given)
            draft.add(fact, answer if isinstance(answer, Law) else None)
            if not isinstance(answer, Law) and not _is_implied(draft, fact):
                draft.found.customary.add(fact)
            if value:
                draft.found.known |= {name, *value.names}
                draft.fixed |= {each for each in value.names - draft.random if draft.is_primitive(each)}


def _given(draft: Draft, error: Term) -> tuple[Term, ...]:
    """The error's law holds given the regressors, unless the passage is about their being endogenous."""
    is_exogenous = "endogenous" not in draft.at.passage.cues or draft.resolver.ask("exogenous", [False], [True])
    return draft.given[bool(error.args)] if is_exogenous or not draft.given[bool(error.args)] else ()


def _is_implied(draft: Draft, fact: Assumption) -> bool:
    """Whether the document says as much, in words or of the variable in its other form."""
    name = fact.subjects[0].data
    cues = {
        "uncorrelated": ("uncorrelated", "independent"),
        "normal": ("normal",),
    }
    other = whole(name) if "#" in name else member(name)
    said = [(f"once {cue}", each) for cue in cues.get(fact.kind, ()) for each in (bare(name), "errors")]
    is_said = any(map(draft.ledger.properties.get, said)) or (
        fact.kind == "variance" and "equal variances" in draft.ledger.cues
    )
    return is_said or bool(draft.stated(other, "variance" if fact.kind == "uncorrelated" else fact.kind))


def _is_denied(draft: Draft, name: str) -> bool:
    ledger, position = draft.ledger, draft.at.position
    is_of_error = draft.model and whole(name) == draft.model.error and ledger.departure("uncorrelated", position)
    return bool(is_of_error) or any(ledger.said("correlated", each, position) for each in (bare(name), ""))


def _of_error(draft: Draft, model: Model, error: Term) -> list[Assumption]:
    """The classical assumptions, but for what the document says of the errors in their other form."""
    is_new = error.data in draft.new_errors
    other = model.error if error.args or (is_new and model.is_matrix) else member(model.error)
    said = next((law.fact.value for law in draft.stated(other, "variance")), None)
    is_spherical = said is None or all(
        parts(name).letter in (r"\sigma", "n", "N") and "#" not in name for name in said.names
    )
    spread = sigma**2 if model.scale.op == "num" else ONE
    spreads = [spread]
    unequal = sym(r"\sigma_{#}", i)
    if error.args and unequal.data in draft.resolver.names and model.scale.op == "num":
        spreads.insert(sigma.data in draft.resolver.names, unequal**2)
    if model.is_matrix and not is_new:
        spreads = [spread * node("identity", draft.resolver.size)]
        if said is not None and said.free:
            spreads.insert(0, node("diag", said, next(iter(said.free)), draft.resolver.size))
    elif not is_spherical and (error.args or is_new) and not draft.stated(error.data, "variance"):
        draft.found.opaque.add(error.data)
    facts = [Assumption("mean", (error,), ZERO), *[Assumption("variance", (error,), each) for each in spreads]]
    if draft.stated(other, "normal") or _is_said(draft, "normal", error.data):
        facts.append(Assumption("normal", (error,)))
    return facts + [Assumption("uncorrelated", (error,))] * bool(error.args)


def _of_sample(draft: Draft, variable: Term) -> list[Assumption]:
    """Where one variable is random, μ is its mean and σ² its variance; a proportion has mean p."""
    names, letter = draft.resolver.names, parts(variable.data).letter
    facts = [replace(law.fact, subjects=(variable,)) for law in draft.stated(whole(variable.data))] * bool(
        variable.args
    )
    facts = [fact for fact in facts if not draft.resolver.has_matrices]
    is_only = len({bare(name) for name in draft.random}) == 1 and not draft.resolver.has_matrices
    is_only = is_only and not parts(variable.data).accent
    for kind, symbol, power in (("mean", mu, 1), ("variance", sigma, 2)):
        own = [f"{symbol.data}_{{{each}}}" for each in (letter, letter.swapcase())] + [symbol.data] * is_only
        own = [name for name in own if name not in draft.resolver.definitions and not _is_moment(draft, name)]
        found = next((sym(name) for name in own if name in names or draft.at.passage.census[name]), None)
        if found and (kind == "variance" or letter not in ERROR_LETTERS or found.data in names):
            facts.append(
                Assumption("mean" if kind == "mean" else "variance", (variable,), found if power == 1 else found**2)
            )
    share = next((sym(name) for name in ("p", r"\pi") if name in names and name not in draft.random), None)
    if share and is_only and "binary" in draft.at.passage.cues:
        facts = [
            Assumption("mean", (variable,), share),
            Assumption("variance", (variable,), share * (1 - share)),
            *facts,
        ]
    if _is_said(draft, "normal", variable.data):
        facts.append(Assumption("normal", (variable,)))
    return facts


def _is_moment(draft: Draft, name: str) -> bool:
    """Whether it is defined as a moment, which cannot then be defined by it."""
    convention = draft.resolver.convention(name)
    bodies = [each.body for each in draft.ledger.definitions(name, draft.at.position)]
    return any(body and has_moments(body) for body in (*bodies, *(convention.readings if convention else ())))


def _is_said(draft: Draft, cue: str, name: str) -> bool:
    """Whether the prose says this of a variable. Of a sample, once is enough."""
    position = draft.at.position
    if any(draft.ledger.said(cue, each, position) for each in (bare(name), "")):
        return not _is_denied(draft, name) or cue in draft.at.sentence.cues
    lasting = [draft.ledger.said(f"once {cue}", bare(name), position)] + [
        draft.ledger.said("once identical", "", position)
    ] * (cue != "normal")
    return "#" in name and any(lasting) and not _is_denied(draft, name)


def _relate(draft: Draft) -> None:
    """Independence and the like, where words say so."""
    sequences = [name for name in sorted(draft.random) if name.count("#") == 1]
    for name in sequences:
        given = draft.given[True] if draft.model and whole(name) == draft.model.error else ()
        for kind in ("independent", "uncorrelated", "identical"):
            has_varying_law = draft.ledger.departure("variance", draft.at.position) or any(
                fact.value and fact.value.free and fact.subjects == (sym(name, i),) for fact in draft.facts
            )
            if (
                _is_said(draft, kind, name)
                and not (kind == "identical" and has_varying_law)
                and name not in draft.regressors
            ):
                draft.add(Assumption(kind, (sym(name, i),), given=given))
    errors = [name for name in sorted(draft.random) if draft.model and whole(name) == draft.model.error]
    for new, name in product(sorted(draft.random.intersection(draft.new_errors)), errors):
        draft.add(Assumption("unrelated", (sym(new), at_i(name))))
    drawn = tuple(sym(name, i) for name in sequences if name in draft.regressors)
    if drawn:
        draft.add(Assumption("identical", drawn))
    plain = [name for name in sorted(draft.random) if "#" not in name and _is_said(draft, "independent", name)]
    plain += [name for name in sequences if draft.ledger.said("independent", bare(name), draft.at.position)]
    if len(plain) > 1 and not draft.model:
        draft.add(Assumption("unrelated", tuple(at_i(name) for name in plain)))
    plain = [name for name in sorted(draft.random) if "#" not in name and _is_said(draft, "uncorrelated", name)]
    for k, a in enumerate(plain):
        for b in plain[:k]:
            draft.add(Assumption("constraint", value=node("=", node("Cov", sym(b), sym(a)), 0)))


def _unify_deviations(draft: Draft) -> None:
    """σ and σ_ε are one number."""
    names = [sigma.data, *[rf"\sigma_{{{letter}}}" for letter in ERROR_LETTERS[:4]]]
    stated = [name for name in names if any(fact.value and name in fact.value.names for fact in draft.facts)]
    if draft.model and len(stated) == 1:
        for name in filter(draft.is_primitive, names):
            if name != stated[0]:
                draft.resolver.definitions[name] = Definition(sym(name), sym(stated[0]), "convention")
