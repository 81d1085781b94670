"""Write the stand-in datasets: `python data/make_stand_ins.py [FOLDER]`.

The rows are made up. Their count, means and covariance are the originals', and least squares
depends on nothing else, so the published costs, thetas and predictions hold on them.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.random import RandomState  # its streams are frozen: every NumPy draws the same rows
from numpy.typing import ArrayLike, NDArray

Rows = NDArray[np.float64]


def with_moments(draft: Rows, means: ArrayLike, covariance: ArrayLike) -> Rows:
    """Whiten the rows, then recolour them. The first column is only shifted and scaled."""
    white = np.linalg.solve(np.linalg.cholesky(np.cov(draft.T)), (draft - draft.mean(axis=0)).T)
    return np.asarray((np.linalg.cholesky(np.asarray(covariance, float)) @ white).T + means)


def food_trucks(random: RandomState) -> Rows:
    """Many small cities and a few large ones."""
    draft = np.column_stack([random.gamma(0.7, size=97), random.normal(size=97)])
    covariance = [[14.975998519375, 17.866870088948], [17.866870088948, 30.362990121429]]
    return with_moments(draft, [8.1598, 5.839135051546], covariance)


def houses(random: RandomState) -> Rows:
    """These bedrooms already have the right mean and variance, so as column 0 they stay whole."""
    bedrooms = random.permutation(np.repeat([2, 3, 4, 5], [9, 22, 15, 1]))
    draft = np.column_stack([bedrooms, random.gamma(3, size=47), random.normal(size=47)])
    covariance = [
        [0.579093432007401, 338.642460684551, 42082.5157261795],
        [338.642460684551, 631551.830712304, 84959691.7368178],
        [42082.5157261795, 84959691.7368178, 15634976488.5772],
    ]
    means = [3.17021276595745, 2000.68085106383, 340412.659574468]
    return with_moments(draft, means, covariance)[:, [1, 0, 2]]


def heights(random: RandomState) -> Rows:
    """Children from two to eight, youngest first."""
    ages = np.sort(np.linspace(2, 8, 50) + random.uniform(-0.2, 0.2, size=50))
    draft = np.column_stack([ages, random.normal(size=50)])
    covariance = [[2.984217999967, 0.190635324916], [0.190635324916, 0.014192435320]]
    return with_moments(draft, [4.923571972, 1.0646860546], covariance)


def write_stand_ins(folder: Path) -> None:
    def write(name: str, rows: Rows, row_format: str) -> None:
        lines = "".join(row_format % tuple(row) + "\n" for row in rows)
        (folder / name).write_bytes(lines.encode("ascii"))

    children = heights(RandomState(3))
    write("ex1data1.txt", food_trucks(RandomState(1)), "%.7f,%.7f")
    write("ex1data2.txt", houses(RandomState(2)), "%.6f,%.0f,%.4f")
    write("ex2x.dat", children[:, :1], "%16.7e")
    write("ex2y.dat", children[:, 1:], "%16.7e")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    write_stand_ins(parser.parse_args().folder)
