"""The names that a course gives to the assumptions of a regression, such as SLR.4, and which fact each one names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from derivations.terms.operators import Op
from derivations.terms.setting import Assumption, Setting
from derivations.terms.term import ZERO, Term

# What a course can name. "variation" is no fact of a setting: it is the condition under which the estimates exist.
CLASSICAL_ASSUMPTIONS = ("linear", "variation", "zero_mean", "constant_variance", "uncorrelated", "normal")


@dataclass(frozen=True)
class AssumptionName:
    """What a course calls one assumption: a label to cite, such as "SLR.2", and perhaps a title."""

    label: str
    title: str = ""


@dataclass(frozen=True)
class LinearModel:
    """The parts of a linear regression that a setting assumes: its equation, its error and its regressors."""

    equation: Assumption
    error: Term
    # The constant is not among them.
    regressors: tuple[Term, ...]
    in_matrices: bool

    @property
    def is_multiple(self) -> bool:
        """True if the model has several regressors, or a design matrix."""
        return self.in_matrices or len(self.regressors) > 1


@dataclass(frozen=True)
class AssumptionNames:
    """A course's labels, such as SLR.4, for the classical regression assumptions, keyed as "zero_mean" and so on.

    In a multiple regression, a label in `multiple` takes the place of the one in `usual`.
    """

    usual: Mapping[str, AssumptionName] = field(default_factory=dict)
    multiple: Mapping[str, AssumptionName] = field(default_factory=dict)

    def in_model(self, model: LinearModel) -> Mapping[str, AssumptionName]:
        """Return a map from each classical assumption's key, such as "zero_mean", to its label in this model.

        It is `usual` for a simple regression. For a multiple or matrix regression, the entries of `multiple` override
        those.
        """
        return {**self.usual, **self.multiple} if model.is_multiple else self.usual


def linear_model(setting: Setting, response: str, error: str) -> LinearModel | None:
    """Return the parts of the classical linear regression that the setting assumes; None if it assumes none.

    The setting must have exactly one model equation. It must give `response` as a sum of any constant, at least one
    coefficient times a regressor, and `error`. `response` and `error` are symbols' names without indices, such as "y".
    """
    equations = [fact for fact in setting.assumptions if fact.kind == "equation"]
    if len(equations) != 1 or equations[0].value is None or equations[0].value.op != Op.ADD:
        return None
    equation, addends = equations[0], equations[0].value.args
    errors = [term for term in addends if _is_called(term, error)]
    products = [term for term in addends if term not in errors and term.op != Op.SYM]
    constants = [term for term in addends if term not in errors and term.op == Op.SYM]
    if not _is_called(equation.subjects[0], response) or len(errors) != 1 or any(term.args for term in constants):
        return None
    in_matrices = errors[0].data in setting.shapes
    if not all(_is_coefficient_times_regressor(term, in_matrices) for term in products):
        return None
    regressors = tuple(term.args[0] if in_matrices else term.args[-1] for term in products)
    return LinearModel(equation, errors[0], regressors, in_matrices) if regressors else None


def _is_called(term: Term, name: str) -> bool:
    return term.op == Op.SYM and term.data in (name, name + "_{#}")


def _is_coefficient_times_regressor(term: Term, in_matrices: bool) -> bool:
    if term.op != Op.MUL or len(term.args) != 2:
        return False
    coefficient, regressor = reversed(term.args) if in_matrices else term.args
    has_own_parameter = any(part.op == Op.SYM and not part.args for part in regressor.walk() if part is not regressor)
    return coefficient.op == Op.SYM and not coefficient.args and not has_own_parameter


def classical_assumptions(fact: Assumption, model: LinearModel, setting: Setting) -> tuple[str, ...]:
    """Return the keys of the classical regression assumptions that `fact` states of this model; () if it states none.

    The keys are "linear", "zero_mean", "constant_variance", "uncorrelated" and "normal". A fact states at most one,
    except that Var(ε) = σ²I states two. A fact about the errors counts only if it is conditional on every regressor
    that is random.
    """
    if fact == model.equation:
        return ("linear",)
    random = {name for regressor in model.regressors for name in regressor.names} & setting.random
    conditions = {part.data for term in fact.given for part in term.walk() if part.op in (Op.SYM, Op.ALL)}
    if [subject.data for subject in fact.subjects] != [model.error.data] or not random <= conditions:
        return ()
    if fact.kind == "mean" and fact.value is ZERO:
        return ("zero_mean",)
    if fact.kind == "variance" and fact.value is not None and _is_constant(fact.value, model, setting):
        return ("uncorrelated", "constant_variance") if model.in_matrices else ("constant_variance",)
    if fact.kind in ("uncorrelated", "normal"):
        return (fact.kind,)
    return ()


def _is_constant(variance: Term, model: LinearModel, setting: Setting) -> bool:
    """True if the variance is one number for every observation or, of a vector, a number times the identity."""
    varies = bool(variance.free or variance.names & {*setting.random, *setting.shapes})
    return not varies and (Op.IDENTITY in variance.ops) == model.in_matrices
