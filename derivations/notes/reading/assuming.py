"""Relations that state the law of a random variable."""

from collections.abc import Callable

from derivations.notes.reading.claims import is_normal
from derivations.notes.reading.defining import is_explicit
from derivations.notes.reading.ledger import FOREVER, Law, Ledger, before
from derivations.notes.reading.regressions import ERROR_LETTERS, Model
from derivations.notes.reading.resolver import Resolver, resolver_at
from derivations.notes.reading.statements import EQUALS, Link, Statement
from derivations.notes.reading.symbols import has_moments, is_head, member, parts, variable_in, whole
from derivations.terms.givens import assume
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import MOMENTS, ZERO, Term, equal, node, sym

_OF_A_SPREAD = frozenset({"sym", "index", "num", "neg", "mul", "div", "pow"})
_PROJECTIONS = ("H", "M", "P", "X")
# The mean and variance of a law, from its parameters.
_MOMENTS: dict[tuple[str, int], Callable[..., tuple[Term, Term]]] = {
    ("N", 2): lambda mean, variance: (mean, variance),
    ("Bernoulli", 1): lambda p: (p, p * (1 - p)),
    ("Poisson", 1): lambda rate: (rate, rate),
    ("Binomial", 2): lambda n, p: (n * p, n * p * (1 - p)),
}


def is_primitive(subject: Term, resolver: Resolver) -> bool:
    """Whether nothing but an assumption could give its law."""
    if not is_head(subject):
        return False
    at, model, name = resolver.at, resolver.model, subject.data
    if model and model.regressors and whole(name) == model.response and r"\mu" not in at.names:
        return False
    if any(each.standing != "doubted" for each in before(resolver.ledger.entries.get(name, ()), at.position)):
        return False
    convention = resolver.convention(name)
    return (model is not None and whole(name) == model.error) or not convention or convention.readings[0] is None


def _enter(ledger: Ledger, link: Link, fact: Assumption) -> None:
    at = link.statement
    is_case = "case" in at.cues and "supposing" not in at.cues
    start = at.position if at.cues.isdisjoint({"case", "defining"}) else at.sentence.start
    ledger.add_law(Law(fact, start, at.paragraph.end if is_case else FOREVER, link.place))
    link.role = "assumption"


def read_distribution(ledger: Ledger, link: Link) -> None:
    """ε_i ∼ N(0, σ²) is assumed, while β̂ ∼ N(β, v) is claimed."""
    subject, law = link.left.term, link.right.term
    subject = variable_in(subject) if subject and subject.op == "list" else subject
    if (
        not subject
        or not is_primitive(subject, resolver_at(ledger, link.statement))
        or parts(subject.data).accent == "hat"
    ):
        return
    link.role = "assumption"
    if law and law.op == "call" and law.free <= subject.free and (moments := _MOMENTS.get((law.data, len(law.args)))):
        mean, variance = moments(*law.args)
        _enter(ledger, link, Assumption("mean", (subject,), mean))
        _enter(ledger, link, Assumption("variance", (subject,), variance))
        if is_normal(law):
            _enter(ledger, link, Assumption("normal", (subject,)))


def _moment_and_value(link: Link) -> tuple[Term, Term] | None:
    """Those of E[u_i] = 0, of σ² = Var(X), and of the last link of Var(u | X) = E[uu' | X] = D."""
    left, right = link.left.term, link.right.term
    if link.sign not in EQUALS or left is None or right is None or has_moments(left) == has_moments(right):
        return None
    if has_moments(left):
        first = link.statement.chain[0].term
        return (first, right) if first and first.op in MOMENTS else None
    is_named = link.is_first and is_head(left.args[0] if left.op == "pow" else left)
    return (right, left) if is_named and right.op in MOMENTS else None


def _of_error(moment: Term, value: Term, resolver: Resolver) -> Term:
    """To assume something new of the variance of the response is to assume it of the error."""
    model, subject = resolver.model or _model_for(value, resolver), moment.args[0]
    if (
        model is None
        or moment.op != "Var"
        or not is_head(subject)
        or whole(subject.data).lower() != model.response.lower()
    ):
        return moment
    if _is_spread(value, resolver):
        return node("Var", _error(model, value))
    is_new = not value.names <= {r"\sigma", *model.parameters, *resolver.size.names}
    if not is_new or resolver.at.cues.isdisjoint({"supposing", "case", "defining"}):
        return moment
    return moment.with_args([_error(model, subject), *moment.args[1:]])


def _model_for(spread: Term, resolver: Resolver) -> Model | None:
    """The latest model whose errors could have this variance."""
    models = [*[each.model for each in before(resolver.ledger.stated, resolver.at.position)], *resolver.ledger.assumed]
    model = next((each for each in models if each.is_matrix != bool(spread.free)), None)
    return model if model and _is_spread(spread, resolver) else None


def _error(model: Model, like: Term) -> Term:
    return sym(member(model.error), *like.free) if like.free else sym(model.error)


def _is_spread(value: Term, resolver: Resolver) -> bool:
    """σ²/w_i, σ² x_i or σ² V: a multiple of σ² by something given, which varies or is a matrix."""
    others = [part for part in value.walk() if part.op == "sym" and part.data != r"\sigma"]
    is_named = value.op == "sym" and value.data in (r"\Sigma", r"\Omega") and "moment" in resolver.at.cues
    if (
        (r"\sigma" not in value.names and not is_named)
        or len(others) != 1
        or not value.ops <= _OF_A_SPREAD
        or len(value.free) > 1
    ):
        return False
    is_matrix = (
        resolver.at.section.has_matrices and others[0].data.lstrip("\\")[0].isupper() and "_" not in others[0].data
    )
    return bool(value.free or is_matrix) and others[0].data not in _PROJECTIONS and is_primitive(others[0], resolver)


def read_spread(ledger: Ledger, at: Statement) -> None:
    """ "Let the errors have variance σ²/w_i" holds to the end of its section."""
    value = at.terms[0] if len(at.chain) == len(at.terms) == 1 else ZERO
    if value.names.isdisjoint((r"\sigma", r"\Sigma", r"\Omega")) or "errors" not in at.sentence.cues:
        return
    if model := _model_for(value, resolver_at(ledger, at)):
        fact = assume(Setting(), equal(node("Var", _error(model, value)), value)).assumptions[-1]
        ledger.add_law(Law(fact, at.sentence.start, at.section.end, at.maths.place()))


def read_moment(ledger: Ledger, link: Link) -> bool:
    """Whether the link assumes a mean, a variance or no correlation."""
    if (stated := _moment_and_value(link)) is None:
        return False
    at, resolver, value = link.statement, resolver_at(ledger, link.statement), stated[1]
    moment = _of_error(*stated, resolver)
    subject = next((part for part in moment.args[0].walk() if part.op == "sym"), None)
    if subject is None or not is_primitive(subject, resolver) or value.names & moment.args[0].names:
        return False
    if member(subject.data) in value.names and moment.op != "E" and not subject.args:
        # V(x) = (1/n) Σ (x_i - x̄)² says that the moments of this text are those of the sample.
        is_first = "sample moments" not in ledger.named and subject.data.islower()
        if is_first:
            ledger.named["sample moments"] = int(
                any(part.op == "add" and part.names <= {"n", "N"} for part in value.walk())
            )
            link.role = "definition"
        return is_first
    if "sample moments" in ledger.named and not subject.args and subject.data in "xy":
        return False
    laws = [law.fact for law in before(ledger.laws.get(subject.data, ()), at.position)]
    is_centred = parts(subject.data).letter in ERROR_LETTERS or any(law.value is ZERO for law in laws)
    is_product = moment.op == "E" and moment.args[0] is not subject
    centred = [Assumption("mean", (subject,), ZERO, moment.args[1:], "earlier")] * (is_centred and is_product)
    fact = assume(Setting().assuming(*centred), equal(moment, value)).assumptions[-1]
    if fact.kind == "constraint" or (value is ZERO and fact.kind == "variance"):
        return False
    # A chain that arrives at a law already in force is a claim about it.
    is_error = resolver.model is not None and whole(subject.data) == resolver.model.error
    familiar = frozenset().union(*[law.value.names for law in laws if law.value], [r"\sigma"] * is_error)
    is_known = (is_error or any(law.kind == fact.kind for law in laws)) and value.names <= familiar
    if is_known and (is_product or not link.stands_alone) and not is_explicit(link) and "supposing" not in at.cues:
        return False
    _enter(ledger, link, fact)
    return True
