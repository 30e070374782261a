"""What symbols customarily mean. These conventions serve `check`, `prove`, `derive` and `key` alike.

Each `of_…` function takes a symbol's name and what is known round it, and returns a `Convention` or None.
A statistic of a fit that has fixed spellings, such as SSE, is one row of `fit_table.py`.
"""

from derivations.terms.conventions.convention import Convention
from derivations.terms.conventions.extra_sums import of_f_statistic
from derivations.terms.conventions.regression_symbols import GROUP_LABELS, is_new_observation, of_fit, of_groups
from derivations.terms.conventions.sample_symbols import (
    of_function,
    of_sample,
    of_sequences,
    of_variables,
    of_weights,
    variables_in,
)
from derivations.terms.conventions.several_regressors import of_coefficient_by_index, of_short_regression

__all__ = [
    "GROUP_LABELS",
    "Convention",
    "is_new_observation",
    "of_coefficient_by_index",
    "of_f_statistic",
    "of_fit",
    "of_function",
    "of_groups",
    "of_sample",
    "of_sequences",
    "of_short_regression",
    "of_variables",
    "of_weights",
    "variables_in",
]
