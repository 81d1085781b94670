"""What the errors that beginners meet most often in MATLAB mean."""

import re

from autograder.protocol.problems import Problem
from autograder.wording import N_, Message, message

OCTAVE = "GNU Octave"
# What a live check needs.
PYTHON = "Python"
# The syntax errors that we find before Octave sees a file, each the `subject` of its problem.
STRAY_END, UNCLOSED, NAMELESS = "stray end", "unclosed", "nameless"
SYNTAX_ERRORS = {
    STRAY_END: N_("This `end` closes nothing. Each `function`, `if`, `for` and `while` takes one."),
    UNCLOSED: N_("The block that starts on this line has no `end`."),
    NAMELESS: N_("The function has no name. Its first line is `function result = name(...)`."),
}

# Mistakes that only MATLAB allows, by id. Octave's own words prove each, in any assignment.
MISTAKES = {
    "index-from-zero": (
        r"[(,]0[),].*(subscripts must be|out of bound; value 0)",
        N_(
            "You use 0 as an index. MATLAB counts from 1: the first entry of v is v(1), and a "
            "loop over n entries is `for i = 1:n`."
        ),
    ),
    "matrix-power": (
        r"for [xA]\^[yb], (only square matrix|A must be a square)",
        N_(
            "You raise a vector or a table to a power with ^, which multiplies a square matrix "
            "by itself. To raise each entry, write .^ instead."
        ),
    ),
    "star-for-dot-star": (
        r"operator \*: nonconformant arguments \(op1 is (\d+x\d+), op2 is \1\)",
        N_(
            "You multiply two arrays of the same size with *, which is the matrix product. To "
            "multiply entry by entry, write .* instead. To add up the products, transpose the "
            "left one, as in u' * v."
        ),
    ),
    "dot-star-for-star": (
        r"^product: nonconformant arguments \(op1 is \d+x(\d+), op2 is \1x\d+\)",
        N_(
            "You write .* between arrays whose sizes fit a matrix product. .* multiplies entry "
            "by entry, and the matrix product is * with no dot."
        ),
    ),
    "slash-for-dot-slash": (
        r"operator /: nonconformant arguments \(op1 is 1x1, op2 is 1x",
        N_(
            "You divide one number by a whole array with /. To divide by each entry, write ./ "
            "instead. If you meant one count, note that size(y) gives two: use size(y, 1)."
        ),
    ),
    "one-over-a-matrix": (
        r"operator /: nonconformant arguments \(op1 is 1x1, op2 is ([1-9]\d*)x\1\)",
        N_(
            "You divide a number by a square matrix with /, which MATLAB does not allow. Its "
            "inverse is inv(A), and A \\ b is the v with A * v = b."
        ),
    ),
}
# By a pattern of Octave's own words. The first that matches serves.
MEANINGS = {
    **dict(MISTAKES.values()),
    r"operator \*: nonconformant": N_(
        "* is the matrix product, so the left side needs as many columns as the right side has "
        "rows. Vectors arrive as columns. Print the size of each side."
    ),
    r"operator [/\\]: nonconformant": N_(
        "Between arrays, / and \\ solve equations, and A \\ b is the v with A * v = b. To divide "
        "entry by entry, write ./ instead."
    ),
    r"^=: nonconformant arguments \(op1 is 1x1": N_(
        "It stores a whole array where one number belongs. Print the sizes: a sum may be missing, "
        "or a row was subtracted from a column, which makes a table of every pair."
    ),
    r"^=: nonconformant|A\(I\) = X: X must have the same size": N_(
        "What you store does not have the size of the place that you store it in. Print the size "
        "of each side of the =."
    ),
    r"nonconformant arguments": N_(
        "+, -, .* and ./ work entry by entry, so the sizes must fit. Vectors arrive as columns. "
        "Print the size of each side."
    ),
    r"(vertical|horizontal) dimensions mismatch": N_(
        "It joins arrays whose sizes do not fit together. Print the size of each. Inside square "
        "brackets, a space starts a new entry."
    ),
    r"subscripts must be": N_(
        "An index is a whole number from 1 up. Round brackets after a variable index it, so look "
        "for a missing *, or a variable that has a function's name, such as sum."
    ),
    r"out of bound": N_("Indices run from 1 to the length, as in `for i = 1:n`."),
    r"must be a square matrix": N_("Only a square matrix has an inverse. Print its size."),
    r"called with too many outputs": N_(
        "A function returns only what its first line names, as in `function result = name(...)`."
    ),
    r"^Not enough input arguments": N_(
        "A function is called without one of its arguments, or has cleared it. Note that a "
        "function of yours hides MATLAB's own of the same name, and so may call itself."
    ),
    r"max_recursion_depth": N_(
        "It calls itself without end. A function of yours hides MATLAB's own of the same name."
    ),
    r"^parse error: .*: return +\w": N_(
        "`return` takes no value. Assign the result to the output that the first line names."
    ),
    r"^parse error: .*\w\[": N_("An index goes in round brackets, as in v(1)."),
    r"^parse error: .*\b\d+[A-Za-z]\b": N_(
        "MATLAB needs a * in every product: write 2 * m, and not 2m."
    ),
    r"(?s)^parse error.*[，；（）＝’‘“”：＊－]": N_(
        "That character comes from a keyboard set for another language, or from a word "
        "processor. Type it again as plain ASCII."
    ),
}


def explanation_of(problem: Problem) -> Message | None:
    match problem.kind:
        case "syntax" if problem.subject in SYNTAX_ERRORS:
            return message(SYNTAX_ERRORS[problem.subject])
        case "missing_library":
            return message(
                "It calls {name}, which is neither in GNU Octave nor in the hand-in. Check the "
                "spelling. If it is one of MATLAB's own functions, have the instructor run the "
                "code in MATLAB and enter the mark.",
                name=problem.subject,
            )
        case "library_version":
            return message(
                "GNU Octave refuses this use of one of its functions. If MATLAB accepts it, have "
                "the instructor run the code in MATLAB and enter the mark."
            )
        case "not_implemented":
            return message("Take out the line that calls `error` once your code is there.")
        case "undefined_name":
            return message(
                "Nothing gives {name} a value here. Check its spelling. A function sees only its "
                "arguments and its own variables, and never those of your script.",
                name=problem.subject,
            )
        case "unsupported" if problem.subject == PYTHON:
            return message(
                "Some checks of this exercise work on Python code only, and this is MATLAB. Write "
                "it in Python, or have the instructor enter the mark."
            )
        case "unsupported":
            return message(
                "MATLAB files are run by GNU Octave, which lacks {name}. Write that step without "
                "it, or have the instructor run the code in MATLAB and enter the mark.",
                name=problem.subject,
            )
    meanings = (text for pattern, text in MEANINGS.items() if re.search(pattern, problem.message))
    return next(map(message, meanings), None)
