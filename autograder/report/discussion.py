"""The questions and their answers, as the report's template takes them."""

import base64
import io
from collections.abc import Iterable
from typing import Any

from PIL import Image, ImageOps

from autograder.course.writeup import Question
from autograder.report.answers import Answer
from autograder.report.pictures import IMAGE, MAX_PICTURES, Picture

MAX_PIXELS = 50_000_000
STORED_SIDE_PIXELS = 1600
# The room on the page, and the size of a pixel at most, in points.
WIDTH, HEIGHT, POINTS_A_PIXEL = 430, 330, 0.6


def discussion(
    questions: Iterable[Question], answers: dict[str, Answer]
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The record of each question, and the SVG of each picture that those records name."""
    pictures: dict[str, str] = {}
    records = []
    for question in questions:
        answer = answers.get(question.id, Answer())
        parts, not_shown = _parts(answer, pictures)
        records.append(
            {
                "id": question.id,
                "text": question.worded(),
                "answer": answer.text,
                "parts": parts,
                "pictures_not_shown": not_shown,
            }
        )
    return records, pictures


def _parts(answer: Answer, pictures: dict[str, str]) -> tuple[list[dict[str, str]], list[str]]:
    """The answer as passages and pictures in turn. A picture that cannot be shown stays text."""
    parts: list[dict[str, str]] = []
    not_shown: list[str] = []
    waiting, position = list(answer.pictures), 0
    for image in list(IMAGE.finditer(answer.text))[:MAX_PICTURES]:
        namesakes = [picture for picture in waiting if picture.reference == image[0]]
        if not namesakes or not (svg := _as_svg(namesakes[0])):
            not_shown.append(image["target"] or image["src"])
            continue
        if len(namesakes) > 1:
            # Jupyter gives each cell's pasted picture the same name.
            waiting.remove(namesakes[0])
        key = f"picture-{len(pictures) + 1}"
        pictures[key] = svg
        parts.append({"text": answer.text[position : image.start()].strip("\n")})
        parts.append({"picture": key, "name": namesakes[0].name})
        position = image.end()
    parts.append({"text": answer.text[position:].strip("\n")})
    return [part for part in parts if "picture" in part or part["text"].strip()], not_shown


def _as_svg(picture: Picture) -> str:
    """Redrawn at a printable size, so that no part of the student's file reaches the report."""
    redrawn, kind = io.BytesIO(), "jpeg" if picture.kind == "jpg" else "png"
    try:
        with Image.open(
            io.BytesIO(picture.content), formats=["PNG", "JPEG", "GIF", "WEBP"]
        ) as read:
            if read.width * read.height > MAX_PIXELS:
                return ""
            upright = ImageOps.exif_transpose(read).convert("RGB" if kind == "jpeg" else "RGBA")
        upright.thumbnail((STORED_SIDE_PIXELS, STORED_SIDE_PIXELS))
        upright.info.clear()
        upright.save(redrawn, kind)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    scale = min(WIDTH / upright.width, HEIGHT / upright.height, POINTS_A_PIXEL)
    size = f'width="{upright.width * scale:.1f}pt" height="{upright.height * scale:.1f}pt"'
    source = f"data:image/{kind};base64,{base64.b64encode(redrawn.getvalue()).decode()}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>'
        f'<image width="100%" height="100%" href="{source}"/></svg>'
    )
