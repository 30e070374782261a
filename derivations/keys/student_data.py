"""Each student's data: the instructor's file, a sample of its rows, a summary, or numbers made from a seed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from derivations.errors import InputError
from derivations.keys.handout import Handout, handout_of
from derivations.keys.problem_set import DataSource, ModelSpec, ProblemSet, QuestionSpec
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
    """The data of one paper. With summary statistics there is no `dataset`, and only a file has a `handout`."""

    source: DataSource
    dataset: Dataset | None = None
    handout: Handout | None = None

    def is_one_plain_regressor(self, model: ModelSpec) -> bool:
        """True if a model has one regressor, and both it and the response are columns as they stand."""
        if self.dataset is None:
            return True
        variables = [variable for text in (model.y, *model.x) for variable in self.dataset.variables[text]]
        return len(variables) == 2 and all(variable.is_plain for variable in variables)

    def fit(self, model: ModelSpec, level: float) -> Fit:
        """Return a model's fit. It is exact if it has one plain regressor, since it may then be worked by hand."""
        if self.dataset is None:
            if model.robust or not model.intercept:
                raise InputError("summary statistics describe one regressor and an intercept, with the usual errors")
            return fit_statistics(self.source.summary or {}, model.x[0], model.y, level)
        exactly = self.is_one_plain_regressor(model)
        with naming_file(self.source.file or "the data"):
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
    """Yield each student's data, or the data of the whole class if `students` is None."""
    source = problems.source
    if source.file is None and (source.x[1:] or source.sample or any(spec.x or spec.y or spec.by for spec in specs)):
        raise InputError("several regressors, a sample, and a question's own x, y or by all need a data file")
    if source.file is not None:
        yield from _from_file(problems, specs, students)
    elif source.summary is not None:
        if students is not None:
            raise InputError("variants make their own data from the seed; leave out the summary")
        yield StudentData(source)
    elif problems.seed is None:
        raise InputError("there is no data: give a data file, summary statistics, or --seed to make some")
    elif source.x[0] == source.y:
        raise InputError(f"the regressor and the response are both called {source.y!r}")
    else:
        names = (source.x[0], source.y)
        for sample in samples_for(students or numbered_students(1), source.ranges, problems.seed):
            columns = {name: list(map(str, values)) for name, values in zip(names, sample, strict=True)}
            variables = {name: [plain_variable(name)] for name in names}
            yield StudentData(source, Dataset(columns, range(1, source.ranges.rows + 1), variables))


def _from_file(
    problems: ProblemSet, specs: Sequence[QuestionSpec], students: Sequence[Student] | None
) -> Iterator[StudentData]:
    source = problems.source
    assert source.file is not None
    models = [source.model_for(spec) for spec in specs]
    texts = [text for model in models for text in (model.y, *model.x) if text]
    whole = read_dataset(source.file, texts, source.sheet, source.decimal)
    if source.sample is None:
        if students is not None:
            raise InputError(
                "variants of a data file need `sample = N` under [data], or --sample N, "
                "which gives each student their own N rows"
            )
        yield StudentData(source, whole, handout_of(whole, source.file))
        return
    members = students or numbered_students(1)
    if source.sample * len(members) > _MOST_SAMPLED_ROWS:
        raise InputError(f"the samples would hold more than {_MOST_SAMPLED_ROWS:,} rows together; take smaller ones")
    sampler = _Sampler(whole, source.sample)
    for student in members:
        sample = sampler.draw(student.random(problems.seed or 0), source, models)
        yield StudentData(source, sample, handout_of(sample, source.file, student.variant))


class _Sampler:
    """Draws samples without replacement from the rows that have a value in every column used."""

    def __init__(self, whole: Dataset, size: int) -> None:
        self._whole = whole.with_rows(whole.complete_rows(whole.columns))
        self._size = size
        if size >= len(self._whole.rows):
            raise InputError(f"sample is {size}, but it must be less than the {len(self._whole.rows)} complete rows")
        factors = [factor for each in whole.variables.values() for variable in each for factor in variable.factors]
        categories = {factor.column for factor in factors if factor.transform is Transform.CATEGORY}
        self._levels = {column: set(self._whole.columns[column]) for column in categories}

    def draw(self, random: Random, source: DataSource, models: Sequence[ModelSpec]) -> Dataset:
        """Return a sample to which every model can be fitted, with each level of a category at least twice."""
        fault = "some level of a category had fewer than two rows"
        for _ in range(_MOST_DRAWS):
            sample = self._whole.with_rows(self._positions(random))
            if not self._has_every_level(sample):
                continue
            try:
                for model in dict.fromkeys(model for model in models if model.x and model.y):
                    fit_dataset(sample, model.y, model.x, intercept=model.intercept, exactly=False)
            except DataError as error:
                # A fault of the whole file, such as the logarithm of zero, must not hide in the rows that are drawn.
                StudentData(source, self._whole).fit(model, 0.95)
                fault = str(error)
            else:
                return sample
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
