from hashlib import sha256
from itertools import islice

import pytest

import numeric
from derivations.keys.roster import Student, numbered_students
from derivations.keys.variants import DataRanges, numbered_samples, samples_for


def samples(ranges, seed, count):
    return list(samples_for(numbered_students(count), ranges, seed))


def test_the_first_numbered_variants_have_the_data_of_the_first_release():
    assert list(islice(numbered_samples(DataRanges(), 7), 3)) == [
        ((2, 6, 8, 9, 10), (21, 22, 23, 23, 26)),
        ((2, 4, 6, 8, 10), (32, 35, 36, 45, 47)),
        ((4, 5, 6, 8, 12), (21, 19, 23, 29, 43)),
    ]


@pytest.mark.parametrize(
    ("ranges", "seed", "checksum"),
    [
        (DataRanges(), 7, "3d7780cf1a9ed5a3"),
        (DataRanges(6, (1, 10), (1, 3), (2, 10)), 7, "5a55b002297b8b75"),
        (DataRanges(12), 3, "2e370c57508827a7"),
    ],
)
def test_thirty_numbered_variants_have_the_data_of_the_first_release(ranges, seed, checksum):
    assert sha256(repr(samples(ranges, seed, 30)).encode()).hexdigest()[:16] == checksum


def test_a_named_student_keeps_their_data_when_others_join_or_leave():
    ada, wei, zoe = Student("Ada", "a"), Student("Wei", "w"), Student("Zoë", "z")
    first, second = samples_for([ada, wei], DataRanges(), 1)
    assert first != second
    assert list(samples_for([zoe, wei, ada], DataRanges(), 1))[1:] == [second, first]
    assert list(samples_for([ada], DataRanges(), 2)) != [first]


@pytest.mark.parametrize("rows", [4, 5, 12, 25])
def test_variants_differ_work_out_by_hand_and_are_never_degenerate(rows):
    made = list(samples(DataRanges(rows), 3, 25))
    assert len(set(made)) == 25
    for xs, ys in made:
        exact = numeric.fit(xs, ys).exact
        assert {each.denominator for each in (*exact.centres, 2 * exact.slope, 2 * exact.intercept)} == {1}
        assert 0.4 <= exact.r2 < 0.98
        assert exact.intercept
        assert min(ys) > 0


def test_more_students_leave_the_earlier_variants_alone_and_another_seed_does_not():
    assert samples(DataRanges(), 1, 5)[:3] == samples(DataRanges(), 1, 3) != samples(DataRanges(), 2, 3)
