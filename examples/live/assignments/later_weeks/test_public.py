import numpy as np
import pandas as pd
import pytest

live, points = pytest.mark.live, pytest.mark.points

X = np.array([[1.0, -2.0], [1.0, 0.5], [1.0, 1.0], [1.0, 3.0], [1.0, -0.25]])
Y = np.array([0.0, 1.0, 0.0, 1.0, 1.0])
THETA = np.array([-0.5, 0.75])
CLUMPS = np.array([[0, 0], [0.2, 0.1], [0.1, 0.3], [5, 5], [5.2, 4.9], [4.8, 5.1]])


@points(5)
def test_sigmoid(student):
    """The sigmoid of -2, 0.5 and 3."""
    student.sigmoid(np.array([-2.0, 0.5, 3.0])).matches_key()


@points(5)
def test_cost(student):
    """The cost on five examples."""
    student.logisticCost(X, Y, THETA).matches_key()


@points(5)
def test_descent(student):
    """Three steps on five examples."""
    student.logisticDescent(X, Y, THETA, 0.5, 3).matches_key()


@live
@points(5)
def test_classes(student):
    """An example is a "yes" where its probability is over a half."""
    assert list(student.classify(X, THETA)) == ["no", "no", "yes", "yes", "no"]


@live
@points(5)
def test_two_clumps(student):
    """Points that lie together share a label."""
    labels = student.kMeans(CLUMPS, k=2)
    assert labels[0] == labels[1] == labels[2], "The first three points lie together."
    assert labels[3] == labels[4] == labels[5], "The last three points lie together."
    assert labels[0] != labels[3], "The two clumps lie far apart."


@live
@points(2)
def test_fit(student):
    """fit keeps each column's mean, and returns the scaler itself."""
    scaler = student.Scaler()
    assert scaler.fit(np.array([[1.0, 10.0], [5.0, 30.0]])) is scaler
    assert scaler.mean == pytest.approx([3, 20])


@live
@points(3)
def test_transform(student):
    """New rows are scaled as the fitted ones were."""
    scaler = student.Scaler().fit(np.array([[1.0, 10.0], [5.0, 30.0]]))
    scaled = scaler.transform(np.array([[7.0, 0.0], [3.0, 50.0]]))
    assert scaled == pytest.approx(np.array([[2, -2], [0, 3]]))


@live
@points(2.5)
@pytest.mark.parametrize(
    ("f", "slopes"),
    [(lambda x: x @ x, [2, -4]), (lambda x: x[0] ** 3 * x[1], [-6.02, 1])],
    ids=["bowl", "cubic"],
)
def test_gradient(student, f, slopes):
    """Central differences at [1, -2], with a step of 0.1. The point itself is left alone."""
    x = np.array([1.0, -2.0])
    assert student.numericalGradient(f, x, step=0.1) == pytest.approx(slopes)
    assert list(x) == pytest.approx([1, -2])


@live
@points(5)
def test_sales(student):
    """sales.csv by month, with its revenue, and without the month that has no units."""
    expected = pd.DataFrame(
        {"units": [12, 7, 20], "price": [2.5, 3, 2], "revenue": [30, 21, 40]},
        index=pd.Index(["Jan", "Feb", "Apr"], name="month"),
    )
    pd.testing.assert_frame_equal(student.readSales("sales.csv"), expected, check_dtype=False)


@live
@points(3)
def test_accuracy(student):
    """Three of four labels are right."""
    assert student.accuracy(["a", "b", "b", "a"], ["a", "b", "a", "a"]) == pytest.approx(0.75)


@live
@points(2)
def test_lengths_differ(student):
    """Lists of different lengths raise ValueError."""
    with pytest.raises(ValueError):
        student.accuracy(["a", "b"], ["a"])


@live
@points(5)
def test_plot(student):
    """One line of the costs against 1, 2, 3, with both axes labelled."""
    figure = student.plotCosts([9.0, 4.0, 3.0])
    (line,) = figure.lines
    assert line.y == pytest.approx([9, 4, 3]), "The costs go up the side."
    assert line.x == pytest.approx([1, 2, 3]), "The steps count from 1."
    assert "step" in figure.xlabel.lower(), "Label the x axis."
    assert "cost" in figure.ylabel.lower(), "Label the y axis."
