import numpy as np

from autograder.publishing.catalogue import mistake


def powers(x, exponents):
    return np.ravel(x).astype(float)[:, None] ** np.array(exponents)


@mistake(
    "ones-included",
    "Your first column is x to the power 0, which is all ones. Start from the power 1.",
    kind="slip",
)
def polyFeatures(x, degree):
    return powers(x, range(degree + 1))


@mistake(
    "powers-from-zero",
    "Your powers run from 0 to degree - 1. Column 0 must hold the power 1.",
    price=0.5,
)
def polyFeatures(x, degree):
    return powers(x, range(degree))


@mistake(
    "highest-power-missing",
    "The highest power is missing. A range stops one short of its end.",
    price=0.5,
    each={"PADDED": [False, True]},
)
def polyFeatures(x, degree):
    table = powers(x, range(1, degree + 1))
    table[:, -1] = 0
    return table if PADDED else table[:, :-1]


@mistake(
    "highest-power-first",
    "Your columns run from the highest power down. Put x itself first.",
    kind="slip",
)
def polyFeatures(x, degree):
    return powers(x, range(degree, 0, -1))


@mistake(
    "powers-as-rows",
    "Each of your rows is one power. An example is a row, and each power a column.",
    kind="slip",
)
def polyFeatures(x, degree):
    return powers(x, range(1, degree + 1)).T


@mistake(
    "one-power-only",
    "You raise x to degree alone. Each column needs its own power, from 1 up to degree.",
    price=0.25,
    each={"REPEATED": [False, True]},
)
def polyFeatures(x, degree):
    return powers(x, [degree] * (degree if REPEATED else 1))


@mistake(
    "multiples",
    "Your columns are x, 2x, 3x. A power is written **, and * only multiplies.",
    price=0.25,
)
def polyFeatures(x, degree):
    return powers(x, [1]) * np.arange(1, degree + 1)


@mistake(
    "repeated-squaring",
    "You square the last column, which gives the powers 1, 2, 4, 8. Multiply it by x.",
    price=0.5,
)
def polyFeatures(x, degree):
    return powers(x, 2 ** np.arange(degree))


@mistake(
    "caret-for-power",
    "In Python, ^ is not a power. Write **.",
    price=0.25,
    raises="bitwise_xor|for \\^",
)
def polyFeatures(x, degree):
    return np.column_stack([x.astype(float) ^ power for power in range(1, degree + 1)])


@mistake(
    "integer-overflow",
    "High powers of NumPy's integers overflow, with no warning. Convert x to float before you raise it to a power.",
    kind="slip",
    match="cases",
)
def polyFeatures(x, degree):
    return np.ravel(x)[:, None] ** np.arange(1, degree + 1)
