"""What crosses between a live check and a child, tested with no child."""

import collections
import datetime
import fractions
import io
import json
import random

import msgspec
import numpy as np
import pandas as pd
import pytest

from autograder.course.settings import Limits
from autograder.live.process import Budget, Overran
from autograder.live.showing import shown
from autograder.live.sketches import alike, sketch
from autograder.protocol.live import Raised
from autograder.protocol.objects import Packer, unpack
from autograder.protocol.raising import exception_of, raised_of
from autograder.protocol.shared_folder import SharedFolder
from autograder.protocol.value_types import Composite, Handle, Items, TypedArray, Value
from autograder.protocol.values import TooLarge
from autograder.runtimes.measuring import Reading

DAYS = pd.date_range("2024-02-27", periods=3, name="day")
TABLE = pd.DataFrame(
    {
        "count": [1, 2, 3],
        "share": np.array([0.5, np.nan, 2], "float32"),
        "name": ["甲", None, "c"],
        "size": pd.Categorical(["s", "l", "s"], ["s", "m", "l"], ordered=True),
        "maybe": pd.array([1, None, 3], "Int64"),
        "when": DAYS.tz_localize("Asia/Shanghai"),
        "month": DAYS.to_period("M"),
        "band": pd.cut([1, 5, 9], 2),
        "mixed": pd.Series([1, "a", (2, 3)], dtype=object),
        "span": DAYS - DAYS[0],
    }
)


def crossed(thing, max_bytes=1 << 20):
    packed = Packer(max_bytes, lambda other: Handle(type(other).__name__)).pack(thing)
    return unpack(msgspec.msgpack.decode(msgspec.msgpack.encode(packed), type=Value), lambda h: h)


def random_value(rng, depth=0):
    leaves = [
        None,
        True,
        rng.random(),
        rng.getrandbits(rng.choice([3, 63, 64, 300])) - 4,
        "é",
        b"x",
    ]
    if depth > 3 or rng.random() < 0.3:
        return rng.choice([*leaves, 1j, datetime.date(2024, 2, 29), fractions.Fraction(1, 3)])
    items = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return rng.choice([items, tuple(items), dict(zip(leaves[2:], items, strict=False)), {*leaves}])


def test_plain_data_arrives_equal_and_of_the_same_types():
    rng = random.Random(1)
    for _ in range(500):
        value = random_value(rng)
        assert crossed(value) == value
        assert type(crossed(value)) is type(value)


@pytest.mark.parametrize(
    "array",
    [
        np.arange(6, dtype="int8").reshape(2, 3).T,
        np.array([2**62 + 1]),
        np.array([["a", "bcd"]]),
        np.array([1j, np.nan]),
        np.array([None, [1], "x"], object),
        np.zeros((0, 3)),
        np.array(True),
        np.float32(0.1),
        np.str_("word"),
        DAYS.to_numpy(),
    ],
    ids=str,
)
def test_an_array_keeps_its_shape_and_type(array):
    assert type(crossed(array)) is type(array)
    np.testing.assert_array_equal(crossed(array), array, strict=True)


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.set_index(DAYS),
        TABLE.set_index(["name", "count"]),
        TABLE[["count", "count"]],
        TABLE.iloc[:0, :3],
        TABLE.groupby("size", observed=True)[["count"]].agg(["min", "max"]),
    ],
    ids=["columns", "dates", "two levels", "repeated", "empty", "grouped"],
)
def test_a_table_keeps_its_labels_and_types(table):
    pd.testing.assert_frame_equal(crossed(table), table)
    pd.testing.assert_series_equal(crossed(table.iloc[:, 0]), table.iloc[:, 0])


def test_a_librarys_containers_are_data():
    pair = collections.namedtuple("pair", "mean spread")
    assert crossed(pair(1, 2)).spread == 2
    assert crossed(collections.Counter("aab")) == {"a": 2, "b": 1}
    assert crossed(io.StringIO("a,b")).read() == "a,b"
    assert crossed(np.str_("")) == ""


@pytest.mark.parametrize("base", [object, float, str, list, dict])
def test_a_students_own_class_is_never_data(base):
    agreeable = type("Agreeable", (base,), {"__module__": "<work>", "__eq__": lambda *_: True})
    assert crossed([agreeable()]) == [Handle("Agreeable")]


def test_what_is_too_large_is_refused_early():
    loop = []
    loop += [loop, loop]
    for thing in (loop, "x" * 2000, np.zeros(200), [0] * 200):
        with pytest.raises(TooLarge):
            crossed(thing, 1000)


@pytest.mark.parametrize(
    "value",
    [
        TypedArray("<f8", (2**30, 0), b""),
        TypedArray("<f8", (3,), b"short"),
        Composite("ndarray", (Items("tuple", (2**30, 0)), Items("list", ()))),
        Composite("os.system", ("true",)),
    ],
)
def test_a_forged_value_is_refused(value):
    def nothing_else(other):
        raise ValueError

    with pytest.raises(ValueError):
        unpack(value, nothing_else)


def test_no_array_of_pointers_can_be_sent():
    forged = msgspec.msgpack.encode(TypedArray("|O", (1,), bytes(8)))
    with pytest.raises(msgspec.ValidationError):
        msgspec.msgpack.decode(forged, type=Value)


@pytest.mark.parametrize(
    ("error", "caught_as"),
    [
        (type("TooShort", (ValueError,), {})("no"), ValueError),
        (np.linalg.LinAlgError("singular"), np.linalg.LinAlgError),
        (KeyError("a"), KeyError),
        (json.JSONDecodeError("bad", "{", 0), json.JSONDecodeError),
        (UnicodeDecodeError("utf-8", b"\xff", 0, 1, "bad"), UnicodeDecodeError),
        (FileNotFoundError(2, "gone"), FileNotFoundError),
        (ExceptionGroup("several", [ValueError()]), Exception),
        (KeyboardInterrupt(), Exception),
    ],
    ids=repr,
)
def test_an_exception_keeps_its_class_and_text(error, caught_as):
    again = exception_of(raised_of(error))
    assert isinstance(again, caught_as)
    assert str(again) == str(error)


@pytest.mark.parametrize(
    "label", ["builtins:SystemExit", "_pytest.outcomes:Skipped", "builtins:exec"]
)
def test_a_child_cannot_raise_what_would_end_the_run(label):
    assert type(exception_of(Raised((label,), ""))).__mro__[2] is Exception


@pytest.mark.parametrize(
    "name",
    ["../x", "tmp/../../x", "/x", "other/x", "tmp/a\\..\\x", "tmp/C:x", "tmp/nul.txt", "tmp//x"],
)
def test_a_child_writes_only_under_what_was_shared(tmp_path, name):
    folder = SharedFolder(tmp_path / "root", 100)
    folder.shared.add("tmp")
    with pytest.raises(ValueError):
        folder.apply({name: b"x"})
    assert not list(tmp_path.iterdir())


def test_sketches_agree_just_where_the_values_do():
    rng = np.random.RandomState(1)
    for size in (1, 24, 25, 500):
        numbers = rng.normal(size=size)
        assert alike(sketch(numbers), sketch((numbers * (1 + 1e-9)).tolist()))
        assert not alike(sketch(numbers), sketch(numbers[:, None]))
        for place in rng.randint(size, size=20):
            assert not alike(sketch(numbers), sketch(numbers + (np.arange(size) == place)))
    table = pd.DataFrame({"a": [1], "b": [2]})
    assert not alike(sketch(table), sketch(table.set_axis(["b", "a"], axis=1)))
    assert alike(sketch({"a": 1, "b": 2}), sketch({"b": 2.0, "a": 1.0}))
    assert alike(sketch(TABLE), sketch(crossed(TABLE)))


def test_a_table_is_shown_on_one_line_with_its_labels():
    table = pd.DataFrame({"units": [12, 7], "name": ["a", None]}, ["Jan", "Feb"], dtype=object)
    assert (
        shown(table) == "DataFrame({'units': [12, 7], 'name': ['a', None]}, index=['Jan', 'Feb'])"
    )
    assert shown(table["units"]) == "Series([12, 7], index=['Jan', 'Feb'])"
    assert "\n" not in shown(TABLE)


def test_time_spent_importing_is_not_charged_to_a_body(monkeypatch):
    reading = Reading(wants_cpu=True)
    monkeypatch.setattr("autograder.live.process.measure", lambda pids: reading)
    budget = Budget(0, Limits(cpu_seconds=4))
    budget.charge(1)
    reading.cpu_seconds += 10
    budget.forgive_an_import()
    budget.charge(10)
    reading.cpu_seconds += 3
    budget.charge(3)
    reading.cpu_seconds += 2
    with pytest.raises(Overran):
        budget.charge(2)
