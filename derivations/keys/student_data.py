"""Each student's data: the instructor's file, a sample of its rows, a summary, or numbers made from a seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from derivations.errors import InputError
from derivations.keys.handout import Handout, handout_of
from derivations.keys.problem_set import ModelSpec, ProblemSet, QuestionSpec
from derivations.keys.roster import Student, numbered_students
from derivations.keys.variants import pick, samples_for
from numeric.errors import DataError
from numeric.fitting.dataset import Dataset, read_dataset
from numeric.fitting.formula import Transform, plain_variable
from numeric.fitting.result import Fit
from numeric.fitting.samples import fit_dataset, naming_file
from numeric.fitting.summaries import fit_statistics

# A sample is drawn again, up to this many times, until every model can be fitted to it.
_MOST_DRAWS = 200
# The most rows that the samples of a whole class may hold together.
_MOST_SAMPLED_ROWS = 2_000_000


@dataclass(frozen=True)
class StudentData:
    """The data on which one student's paper is set, with a cache of the models fitted to it.

    `dataset` has the rows, or is None if the problem set gives only summary statistics. `handout` describes the CSV
    file for the student, or is None unless the data came from a file.
    """

    problems: ProblemSet
    dataset: Dataset | None = None
    handout: Handout | None = None
    _fits: dict[ModelSpec, Fit] = field(default_factory=dict, repr=False)

    def is_one_plain_regressor(self, model: ModelSpec) -> bool:
        """True if the model is a simple regression of one data column on another, with no log, power or category.

        It is always True if there are only summary statistics.
        """
        if self.dataset is None:
            return True
        variables = [variable for text in (model.y, *model.x) for variable in self.dataset.variables[text]]
        return len(variables) == 2 and all(variable.is_plain for variable in variables)

    def fit(self, model: ModelSpec) -> Fit:
        """Return the model fitted to this student's data. With one plain regressor the fit is in exact fractions."""
        if model not in self._fits:
            self._fits[model] = self._new_fit(model)
        return self._fits[model]

    def _new_fit(self, model: ModelSpec) -> Fit:
        source, level = self.problems.source, self.problems.level
        if self.dataset is None:
            if model.robust or not model.intercept:
                raise InputError("summary statistics describe one regressor and an intercept, with the usual errors")
            return fit_statistics(source.summary or {}, model.x[0], model.y, level)
        exactly = self.is_one_plain_regressor(model)
        with naming_file(source.file or "the data"):
            return fit_dataset(
                self.dataset,
                model.y,
                model.x,
                intercept=model.intercept,
                level=level,
                robust=model.robust,
                exactly=exactly,
            )


def data_for(
    problems: ProblemSet, specs: Sequence[QuestionSpec], students: Sequence[Student] | None
) -> Iterator[StudentData]:
    """Yield the data for each student's paper, or one set for the whole class if `students` is None.

    It is the problem set's file, a sample of its rows, its summary statistics, or numbers made from its seed. `specs`
    are the questions, which say what columns are needed. Raises InputError if the source does not suit them.
    """
    source = problems.source
    if source.file is None and (source.x[1:] or source.sample or any(spec.x or spec.y or spec.by for spec in specs)):
        raise InputError("several regressors, a sample, and a question's own x, y or by all need a data file")
    if source.file is not None:
        yield from _from_file(problems, specs, students)
    elif source.summary is not None:
        if students is not None:
            raise InputError("variants make their own data from the seed; leave out the summary")
        yield StudentData(problems)
    elif problems.seed is None:
        raise InputError("there is no data: give a data file, summary statistics, or --seed to make some")
    elif source.x[0] == source.y:
        raise InputError(f"the regressor and the response are both called {source.y!r}")
    else:
        names = (source.x[0], source.y)
        for sample in samples_for(students or numbered_students(1), source.ranges, problems.seed):
            columns = {name: list(map(str, values)) for name, values in zip(names, sample, strict=True)}
            variables = {name: [plain_variable(name)] for name in names}
            yield StudentData(problems, Dataset(columns, range(1, source.ranges.rows + 1), variables))


def _from_file(
    problems: ProblemSet, specs: Sequence[QuestionSpec], students: Sequence[Student] | None
) -> Iterator[StudentData]:
    source = problems.source
    assert source.file is not None
    models = [source.model_for(spec) for spec in specs]
    if not all(model.x and model.y for model in models):
        raise InputError("data from a file needs x and y, under [data] or in each question that uses it")
    texts = [text for model in models for text in (model.y, *model.x)]
    whole = read_dataset(source.file, texts, source.sheet, source.decimal)
    if source.sample is None:
        if students is not None:
            raise InputError(
                "variants of a data file need `sample = N` under [data], or --sample N, "
                "which gives each student their own N rows"
            )
        yield StudentData(problems, whole, handout_of(whole, source.file))
        return
    members = students or numbered_students(1)
    if source.sample * len(members) > _MOST_SAMPLED_ROWS:
        raise InputError(f"the samples would hold more than {_MOST_SAMPLED_ROWS:,} rows together; take smaller ones")
    sampler = _Sampler(problems, whole, source.sample, models)
    for student in members:
        yield sampler.draw(student, source.file)


class _Sampler:
    """Draws samples without replacement from the rows that have a value in every column used."""

    def __init__(self, problems: ProblemSet, whole: Dataset, size: int, models: Sequence[ModelSpec]) -> None:
        self._problems, self._models = problems, models
        self._whole = whole.with_rows(whole.complete_rows(whole.columns))
        self._size = size
        if size >= len(self._whole.rows):
            raise InputError(f"sample is {size}, but it must be less than the {len(self._whole.rows)} complete rows")
        factors = [factor for each in whole.variables.values() for variable in each for factor in variable.factors]
        categories = {factor.column for factor in factors if factor.transform is Transform.CATEGORY}
        self._levels = {column: set(self._whole.columns[column]) for column in categories}
        # A fault of the whole file, such as the logarithm of zero, must not depend on which rows are drawn.
        with naming_file(problems.source.file or ""):
            for model in dict.fromkeys(models):
                fit_dataset(self._whole, model.y, model.x, intercept=model.intercept, exactly=False)

    def draw(self, student: Student, file: Path) -> StudentData:
        """Return a sample to which every model can be fitted, with each level of a category at least twice."""
        random = student.random(self._problems.seed or 0)
        fault = "some level of a category had fewer than two rows"
        for _ in range(_MOST_DRAWS):
            sample = self._whole.with_rows(self._positions(random))
            if not self._has_every_level(sample):
                continue
            data = StudentData(self._problems, sample, handout_of(sample, file, student.variant))
            try:
                for model in self._models:
                    data.fit(model)
            except DataError as error:
                fault = str(error)
            else:
                return data
        raise InputError(f"no sample of {self._size} rows could be used; take a larger one. In the last, {fault}")

    def _positions(self, random: Random) -> list[int]:
        """Floyd's way to draw different positions, whose work does not grow with the file."""
        count, chosen = len(self._whole.rows), set()
        for last in range(count - self._size, count):
            position = pick(random, range(last + 1))
            chosen.add(last if position in chosen else position)
        return sorted(chosen)

    def _has_every_level(self, sample: Dataset) -> bool:
        counts = {column: Counter(sample.columns[column]) for column in self._levels}
        return all(counts[column][level] >= 2 for column, levels in self._levels.items() for level in levels)
