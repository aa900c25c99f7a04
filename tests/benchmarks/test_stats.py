import pytest

from veridical.benchmarks.reporting import stats


@pytest.mark.parametrize(
    ("hits", "n", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (29, 29, 0.883, 1)],
)
def test_a_share_has_wilson_s_interval(hits, n, low, high):
    figure = stats.share(at < hits for at in range(n))
    assert (figure.low, figure.high) == pytest.approx((low, high), abs=1e-3)


def test_pairing_narrows_the_interval_of_a_change():
    before = [True] * 50 + [False] * 50
    kept = stats.change(before, [True] * 60 + [False] * 40)
    shuffled = stats.change(before, [False] * 40 + [True] * 60)
    assert kept.value == shuffled.value == pytest.approx(0.1)
    assert shuffled.low < 0 < kept.low


def test_no_change_still_has_an_interval():
    figure = stats.change([True] * 20, [True] * 20)
    assert figure.low < figure.value == 0 < figure.high


def test_nothing_to_count_gives_no_value():
    assert (
        stats.share([]).value is stats.ratio([1], [0]).value is stats.change([], []).value is None
    )
