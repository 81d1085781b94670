"""Ways to hide that a made-up hand-in is a copy, and a class that holds such copies."""

import ast
import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.independent import Work, work_alone

Disguise = Callable[[Work, random.Random], Work]


def _each_file(work: Work, change: Callable[[str], str]) -> Work:
    return replace(work, code={name: change(text) for name, text in work.code.items()})


def renamed(work: Work, rng: random.Random) -> Work:
    """Every variable and parameter gets a new name, and so does NumPy."""

    def rename(text: str) -> str:
        nodes = list(ast.walk(ast.parse(text)))
        names = {node.arg for node in nodes if isinstance(node, ast.arg)} | {"np"}
        names |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        new = {name: f"{rng.choice('pqruw')}{place}" for place, name in enumerate(sorted(names))}
        return re.sub(r"#.*|(?<![.\w])\w+", lambda found: new.get(found[0], found[0]), text)

    return _each_file(work, rename)


def reformatted(work: Work, rng: random.Random) -> Work:
    """This also drops every comment."""
    return _each_file(work, lambda text: ast.unparse(ast.parse(text)) + "\n")


def padded(work: Work, rng: random.Random) -> Work:
    """Each function gains a statement that does nothing, and a comment."""

    def pad(found: re.Match[str]) -> str:
        return f"{found[0]}    unused = {rng.randrange(1000)}  # step {rng.randrange(1000)}\n"

    return _each_file(work, lambda text: re.sub(r"(?m)^def .*:\n", pad, text))


def in_a_notebook(work: Work, rng: random.Random) -> Work:
    """The functions change their order too."""
    texts = [re.sub("from computeCost .*\n", "", text) for text in work.code.values()]
    return replace(work, code={"work.ipynb": "\n".join(rng.sample(texts, len(texts)))})


def reworded(work: Work, rng: random.Random) -> Work:
    """About one word in eight of the answers is changed."""

    def change(found: re.Match[str]) -> str:
        other = rng.choice(["thus", "quite", "really"]) if found[0].isascii() else "也"
        return other if rng.random() < 1 / 8 else found[0]

    words = re.compile("[A-Za-z]+|[\u4e00-\u9fff]{2}")
    return replace(
        work, answers={key: words.sub(change, text) for key, text in work.answers.items()}
    )


DISGUISES: list[list[Disguise]] = [
    [renamed],
    [in_a_notebook],
    [renamed, in_a_notebook, reworded],
    [renamed, reformatted, in_a_notebook],
    [renamed, reformatted, padded, reworded],
]


def class_with_copies(
    size: int, copies: int, seed: int, disguises: Sequence[Sequence[Disguise]] = DISGUISES
) -> tuple[dict[str, Work], dict[str, str]]:
    """`size` students who worked alone and `copies` who did not, and whom each of those copied."""
    rng = random.Random(seed)
    ids = [f"s{number:05}" for number in rng.sample(range(size + copies), size + copies)]
    works = {student: work_alone(rng) for student in ids[:size]}
    sources = dict(zip(ids[size:], ids, strict=False))
    for number, (copier, source) in enumerate(sources.items()):
        works[copier] = works[source]
        for disguise in disguises[number % len(disguises)]:
            works[copier] = disguise(works[copier], rng)
    return works, sources


def write_works(works: dict[str, Work], folder: Path) -> Path:
    for student, work in works.items():
        (folder / student).mkdir(parents=True)
        answers = "".join(f"## {key}\n\n{text}\n\n" for key, text in work.answers.items())
        for name, text in {**work.code, "answers.md": answers}.items():
            if name.endswith(".ipynb"):
                cells = [{"cell_type": "code", "source": text}]
                text = json.dumps({"nbformat": 4, "cells": cells})
            (folder / student / name).write_text(text, "utf-8")
    return folder
