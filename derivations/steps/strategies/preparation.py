"""What is worked out before a question's own steps, so that they may cite it."""

from derivations.steps.builder import DerivationBuilder
from derivations.steps.strategies.any_regressors import prepare_for_any_regressors
from derivations.steps.strategies.averaging import prepare_averaged_model
from derivations.steps.strategies.dummies import prepare_group_means
from derivations.steps.strategies.partialling import partial_out
from derivations.steps.strategies.rescaling import prepare_rescaled_sums
from derivations.steps.strategies.sample_means import prepare_moments_of_means
from derivations.steps.strategies.series import prepare_stationary_variance
from derivations.terms.term import Term


def prepare_for(builder: DerivationBuilder, question: Term) -> None:
    """Work out the standard preliminary results that fit the question, and let the builder's later steps cite them.

    Examples are a slope by partialling out, and the sums of rescaled data. New symbols may be defined for them. Each is
    shown only if it is cited.
    """
    partial_out(builder, question)
    prepare_for_any_regressors(builder, question)
    prepare_stationary_variance(builder, question)
    prepare_rescaled_sums(builder, question)
    prepare_moments_of_means(builder, question)
    prepare_group_means(builder, question)
    prepare_averaged_model(builder, question)
