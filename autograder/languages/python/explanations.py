"""What the errors that beginners meet most often mean."""

import re

from autograder.protocol.problems import Problem
from autograder.wording import N_, Message, message

PYTHON_2_NAMES = ("xrange", "raw_input")
# By a pattern of Python's or NumPy's own words. The first that matches serves.
MEANINGS = {
    r"bitwise_xor|operand type\(s\) for \^": N_("In Python, ^ is not a power. Write ** for that."),
    r"not aligned|mismatch in its core dimension": N_(
        "In a matrix product, the left side needs as many columns as the right side has rows. "
        "Print the shape of each side."
    ),
    r"could not be broadcast": N_(
        "+, - and * work entry by entry, so the shapes must fit. The matrix product is @. "
        "Print the shape of each side."
    ),
    r"only integers, slices": N_(
        "An array's index is a whole number or a slice, as in a[:, 0]. It is never a column's "
        "name, or the result of dividing with /."
    ),
    r"inhomogeneous shape|same number of dimensions|must match exactly": N_(
        "It joins arrays whose shapes do not fit together. Print the shape of each, and compare "
        "them with the shapes that the exercise gives for the arguments."
    ),
    r"only 0-dimensional arrays|only (length|size)-1 arrays|an array element with a sequence": N_(
        "A whole array stands where one number is needed. math's functions, float() and a "
        "single entry each take one number, and numpy's functions take arrays."
    ),
    r"Cannot interpret '\d+' as a data type": N_(
        "A shape is one argument: np.zeros((rows, columns))."
    ),
    r"'module' object is not callable": N_(
        "`import name` gives the whole file. To call the function in it, write "
        "`from name import name`."
    ),
    r"'(builtin_function_or_method|method)'": N_(
        "A method is used without its brackets. Write a.mean() where you have a.mean."
    ),
    r"does not have enough dimensions": N_(
        "One side of @ is not an array. Look for a single number, a method without its brackets, "
        "or ^, which is not a power in Python."
    ),
    r"^UnboundLocalError": N_(
        "A variable is read before it has a value. Give it one before the loop or the `if`, and "
        "do not give it the name of a function that you call, such as sum."
    ),
    r"'numpy.ndarray' object has no attribute 'append'": N_(
        "An array cannot grow. Start with a list, or assign to an entry, as in a[i] = value."
    ),
    r"'(int|numpy.\w+)' object is not iterable": N_(
        "One number stands where several are needed. A loop over n indexes is `for i in range(n)`."
    ),
    r"cannot be interpreted as an integer|only integer scalar arrays": N_(
        "range() and an array's shape take whole numbers. Print what you give them, and check the "
        "order of the arguments."
    ),
    r"truth value of an array": N_(
        "An `if`, or Python's own min or max, is given a whole array. numpy's min and max take "
        "arrays, and an axis."
    ),
    r"cannot reshape array": N_(
        "The checks use data of many sizes. Take each size from the arguments, and type in none."
    ),
    r"'NoneType'": N_(
        "A value is None. Look for a function that returns nothing, as print and append do."
    ),
    r"invalid decimal literal": N_("Python needs a * in every product: write 2 * m, and not 2m."),
    r"^(Tab|Indentation)Error": N_(
        "The lines of one block must start in the same column. Indent with spaces, and no tabs."
    ),
    r"object is not callable": N_(
        "A value is used as a function. Look for a missing *, round brackets for an index, or a "
        "variable that has a function's name, such as sum."
    ),
    r"list assignment index": N_("A list does not grow by assignment. Use append to add an entry."),
    r"is out of bounds|index out of range": N_("Indices run from 0 to the length minus 1."),
    r"^EOFError": N_("Nobody types while the checks run. Take input() out of the function."),
    r"Missing parentheses in call to 'print'": N_(
        "That print is Python 2. This course uses Python 3, where it is print(...)."
    ),
    r"invalid character '.' \(U\+(FF|30|201)": N_(
        "That character comes from a keyboard set for another language, or from a word "
        "processor. Type it again as plain ASCII."
    ),
}


def explanation_of(problem: Problem) -> Message | None:
    if problem.kind == "undefined_name":
        return _about_name(problem.subject)
    if problem.kind == "not_implemented":
        return message("Take out `raise NotImplementedError` once your code is there.")
    if problem.kind == "wants_table":
        return message(
            "The arguments are numpy arrays, not pandas tables. Index them with whole numbers, "
            "as in a[:, 0]."
        )
    for pattern, meaning in MEANINGS.items():
        if re.search(pattern, problem.message):
            return message(meaning)
    return None


def _about_name(name: str) -> Message:
    if name in PYTHON_2_NAMES:
        return message("{name} is Python 2. This course uses Python 3.", name=name)
    return message(
        "Nothing in this file gives {name} a value. Check its spelling, and that this file "
        "imports it.",
        name=name,
    )
