import numpy as np
import pytest

live, points = pytest.mark.live, pytest.mark.points


@pytest.fixture
def examples(rng):
    X = np.column_stack([np.ones(20), rng.normal(0, 1, (20, 2))])
    return X, rng.randint(0, 2, 20).astype(float), rng.uniform(0.3, 1, 3)


@points(5)
def test_other_sigmoids(student, rng):
    """The sigmoid of a matrix."""
    student.sigmoid(rng.normal(0, 2, (4, 3))).matches_key()


@points(5)
def test_other_cost(student, examples):
    """The cost on other examples."""
    student.logisticCost(*examples).matches_key()


@points(5)
def test_other_descent(student, examples):
    """Ten steps on other examples."""
    student.logisticDescent(*examples, 0.3, 10).matches_key()


@live
@points(5)
def test_other_classes(student, examples):
    """The classes of other examples."""
    X, _y, theta = examples
    assert list(student.classify(X, theta)) == list(np.where(X @ theta > 0, "yes", "no"))


@live
@points(5)
def test_three_clumps(student, rng):
    """Three clumps, in any order, get three labels."""
    clump = rng.permutation(np.arange(30) % 3)
    centres = np.array([[0, 0], [20, 0], [0, 20]])
    labels = np.asarray(student.kMeans(centres[clump] + rng.normal(0, 0.5, (30, 2)), 3))
    together = labels[:, None] == labels
    assert (together == (clump[:, None] == clump)).all(), f"The clumps are {clump}."


@live
@points(5)
def test_two_scalers(student, rng):
    """Each scaler keeps its own statistics."""
    first, second = rng.normal(5, 2, (8, 3)), rng.normal(-40, 9, (6, 3))
    scaler = student.Scaler().fit(first)
    student.Scaler().fit(second)
    assert scaler.transform(second) == pytest.approx((second - first.mean(0)) / first.std(0))


@live
@points(5)
def test_other_gradient(student, rng):
    """The gradient of a sum of sines."""
    x = rng.uniform(-3, 3, 5)
    gradient = student.numericalGradient(lambda x: np.sin(x).sum(), x)
    assert gradient == pytest.approx(np.cos(x), abs=1e-8)


@live
@points(5)
def test_other_sales(student, rng, tmp_path):
    """Another file, with its columns in another order."""
    units, prices = rng.randint(1, 50, 4), rng.randint(2, 9, 4) / 2
    rows = [f"{prices[n]},M{n},{units[n]}" for n in range(4)]
    (tmp_path / "more.csv").write_text("\n".join(["price,month,units", *rows]))
    table = student.readSales(tmp_path / "more.csv")
    assert list(table["units"]) == list(units)
    assert table.loc["M2", "revenue"] == pytest.approx(units[2] * prices[2])


@live
@points(5)
def test_other_accuracy(student, rng):
    """The accuracy of many labels."""
    predicted, actual = rng.randint(0, 3, (2, 41))
    assert student.accuracy(predicted, actual) == pytest.approx(np.mean(predicted == actual))


@live
@points(5)
def test_other_plot(student, rng):
    """A plot of other costs."""
    costs = np.sort(rng.uniform(1, 9, 12))[::-1]
    figure = student.plotCosts(costs)
    assert figure.lines[0].y == pytest.approx(costs)
    assert figure.xlabel
    assert figure.ylabel
