"""What a check says of a failure: only what the results bear out."""

import re

import jax.numpy as jnp
import numpy as np
import pytest
from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.readings import arrays
from jaxcourse.display import Comparison, Report, as_html, as_text
from jaxcourse.display.values import printed
from jaxcourse.messages import LANGUAGES, catalogue
from jaxcourse.specs import Case, Chapter, floats

CHAPTER = Chapter("02_at")
NO_SHIFT = CHAPTER.trap("no-shift", raises="broadcast", when="`k` is 0", why="Minus zero.")
AS_FLOATS = CHAPTER.trap("as-floats", "wrong-dtype", when="`x` holds integers", why="Made floats.")
WRAPS = CHAPTER.trap("wraps", when="`k` is negative", why="It wrapped.")


def checked(reference, cases, answer, lang="en", **options):
    CHAPTER.exercise(cases, **options)(reference)
    result = check_exercise(CHAPTER.exercises.pop(), answer, lang)
    assert result.cause != "checker-fault", str(result)
    return result


def vectors(rng):
    return [Case(floats(rng, 5, 1, 9), k) for k in (2, 3, 4)]


def ramp(x, k):
    return x.cumsum() / 4 + k * k * x


def matrices(rng):
    return [Case(floats(rng, (3, 3))) for _ in range(2)]


def sums(a):
    return a.cumsum(axis=1)


def split(x, k):
    return x * k, x.sum()


@pytest.mark.parametrize(
    ("reference", "answer", "key"),
    [
        (ramp, lambda x, k: ramp(x, k)[::-1], "reversed"),
        (ramp, lambda x, k: jnp.roll(ramp(x, k), 1), "later"),
        (ramp, lambda x, k: jnp.append(ramp(x, k)[1:], 0), "earlier"),
        (ramp, lambda x, k: -ramp(x, k), "negated"),
        (ramp, lambda x, k: ramp(x, k) / 2, "scaled"),
        (ramp, lambda x, k: ramp(x, k) * k, "multiplied-by"),
        (ramp, lambda x, k: ramp(x, k) - 1, "too-low"),
        (ramp, lambda x, k: jnp.trunc(ramp(x, k)), "truncated"),
        (ramp, lambda x, k: ramp(x, k)[:-1], "short-at-end"),
        (ramp, lambda x, k: ramp(x, k)[None], "extra-axis"),
        (ramp, lambda x, k: ramp(x, k).sum(), "reduced-too-far"),
        (ramp, lambda x, k: x, "unchanged"),
        (ramp, lambda x, k: ramp(x, k).at[-1].set(0), "only-last"),
        (ramp, lambda x, k: (k, ramp(x, k)), "inside"),
        (ramp, lambda x, k: list(ramp(x, k)), "not-stacked"),
        (ramp, lambda x, k: ramp(x, k + 1), "as-if"),
        (ramp, lambda x, k: ramp(x, 1), "ignored"),
        (sums, lambda a: sums(a).T, "transposed"),
        (sums, lambda a: a.cumsum(axis=0), "other-axis"),
        (sums, lambda a: sums(a).at[0].set(0), "only-first-axis-first"),
        (split, lambda x, k: split(x, k)[::-1], "parts-exchanged"),
        (lambda x, k: {"a": x, "b": x * k}, lambda x, k: {"b": x, "a": x * k}, "leaves-exchanged"),
        (split, lambda x, k: (-x * k, x.sum()), "of-a-part"),
        # Each of these holds on some failing cases only.
        (ramp, lambda x, k: jnp.where(k == 2, -ramp(x, k), ramp(x, k)[::-1]), None),
        (ramp, lambda x, k: ramp(x, k) * (k + 1), None),
    ],
)
def test_a_bare_mismatch_is_read(reference, answer, key):
    result = checked(reference, matrices if reference is sums else vectors, answer)
    for lang in LANGUAGES:
        words = (
            catalogue(lang, "readings")[key]
            if key
            else catalogue(lang, "check")["why"]["wrong-values"]
        )
        assert re.fullmatch(
            re.sub(r"\\\{\w+\\\}", "[^{}]+", re.escape(words)), result.describe(lang).notes[0]
        )


def test_one_number_is_too_little_to_read():
    result = checked(lambda x: x.sum(), lambda rng: [Case(floats(rng, 3))], lambda x: x.max())
    assert "print each step" in str(result)


def test_what_leaves_most_results_right_is_not_read_as_done_to_all():
    result = checked(ramp, vectors, lambda x, k: jnp.where(k == 2, -1, 1) * ramp(x, k))
    assert catalogue("en", "readings")["negated"] not in str(result)


def test_a_mask_is_named_only_if_several_wrong_entries_lie_on_one_side_of_it():
    expected, mask = np.arange(1.0, 9), np.arange(8) % 2 == 0

    def keys(*wrong):
        yours = expected + 10 * np.isin(np.arange(8), wrong)
        return {each.key for each in arrays.places(expected, yours, {"m": mask}) if each.witnesses}

    assert "only-where-true" in keys(2, 4) - keys(2)


def test_a_result_of_zeros_or_of_nothing_is_not_read():
    def first(x, k):
        return x * (np.arange(len(x)) < k)

    for answer in (lambda x, k: 0 * x, lambda x, k: x[:0]):
        assert (
            checked(first, vectors, answer).report.notes[0].startswith(("Call your", "The shape"))
        )


def test_a_reference_that_never_ends_on_changed_arguments_is_given_up():
    def countdown(n):
        while n != 1:
            n = n - 1
        return n

    assert checked(
        countdown, lambda rng: [Case(np.int32(n)) for n in (1, 2)], lambda n: n + 5
    ).cause


@np.errstate(invalid="ignore")
def test_every_reading_is_true_and_has_words_and_noise_has_none():
    rng = np.random.default_rng(0)
    for _ in range(200):
        shape = tuple(rng.integers(4, 7, rng.integers(1, 4)))
        expected, noise = rng.normal(size=(2, *shape))
        assert not [*arrays.readings(expected, noise, {}), *arrays.places(expected, noise, {})]
        axis = rng.choice([0, -1])
        edge = np.zeros(shape, bool)
        edge.swapaxes(0, axis)[rng.choice([0, -1])] = True
        for yours in (
            np.flip(expected, axis),
            np.roll(expected, rng.choice([-2, -1, 1, 2]), axis),
            np.delete(expected, rng.choice([0, -1]), axis),
            np.where(edge, noise, expected),
        ):
            found = [*arrays.readings(expected, yours, {}), *arrays.places(expected, yours, {})]
            assert found and {each.key for each in found} <= catalogue("ko", "readings").keys()


def edges(rng):
    yield Case(floats(rng, 4), k=1)
    yield Case(floats(rng, 4), k=0).probing(NO_SHIFT)
    yield Case(np.arange(4), k=2).probing(AS_FLOATS)
    yield Case(floats(rng, 4), k=-1).probing(WRAPS)


def scaled(x, *, k):
    return x * abs(k)


@pytest.mark.parametrize(
    ("answer", "trap"),
    [
        (lambda x, *, k: scaled(x, k=k) if k else x + x[:2], NO_SHIFT),
        (lambda x, *, k: scaled(x, k=k) if k else x.sum(axis=3), None),
        (lambda x, *, k: scaled(x, k=k) if k else 1 / k, None),
        (lambda x, *, k: scaled(x, k=k) * 1.0, AS_FLOATS),
        (lambda x, *, k: scaled(x, k=k) + (k == 2), None),
        (lambda x, *, k: x * (k % 4), WRAPS),
        (lambda x, *, k: x * k, None),
    ],
)
def test_a_traps_words_need_its_evidence(answer, trap):
    result = checked(scaled, edges, answer, lookalikes={WRAPS: lambda x, k: x * (k % 4)})
    said = [each for each in (NO_SHIFT, AS_FLOATS, WRAPS) if each.words["why"] in str(result)]
    assert not result.passed and said == ([trap] if trap else [])


def summed_one_by_one(x):
    total = 0.0
    for value in x:
        total = total + value
    return total


def summed_in_three_rounds(x):
    for _ in range(3):
        x = x + 0
    return x.sum()


@pytest.mark.parametrize(
    ("answer", "noted"),
    [(summed_one_by_one, True), (summed_in_three_rounds, False), (jnp.sum, False)],
)
def test_a_pass_notes_a_loop_over_the_entries(answer, noted):
    result = checked(np.sum, lambda rng: [Case(floats(rng, n)) for n in (3, 6, 9)], answer)
    assert result.passed and ("the Python loop on line" in str(result)) == noted


def test_an_array_of_three_axes_is_shown_matrix_by_matrix():
    cube = np.arange(8).reshape(2, 2, 2)
    report = Report(
        "en", "failed", "", comparisons=[Comparison("", None, printed(cube, cube == 6))]
    )
    assert [line.strip() for line in as_text(report).splitlines()[2:]] == [
        "yours  [0]: [[0, 1],",
        "[2, 3]]",
        "[1]: [[4, 5],",
        "[6, 7]]   shape (2, 2, 2)",
        "^",
    ]
    assert as_html(report).count('class="jc-block"') == 2
    tall = np.arange(2 * 30 * 20 * 2).reshape(2, 30, 20, 2)
    assert list(printed(tall, tall == tall[1, 7, 15, 0]).blocks.values()) == ["[1, 7]"]
