"""Whose work a file is, from its path."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from .checking import LABS

# "Ada Lovelace_1815_assignsubmission_file_", as a folder or as the start of a file's name.
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
# "lovelaceada_LATE_1815_90210_lab1.ipynb", or "lovelaceada_1815_link.html", but not a date.
CANVAS = re.compile(
    r"(?!lab ?\d|\D*_20\d\d_\d\d_\d\d)(?P<name>\D.*?)_(?P<late>late_)?(?P<id>\d+)_"
    r"(?:(?P<upload>\d+)_|(?:text|link)\.html$)",
    re.IGNORECASE,
)
TOPICS = "|".join(name.partition("_")[2] for name in LABS.values())
# What a name says of the work, and not of its author.
ABOUT_THE_WORK = re.compile(
    rf"\.(?:ipynb|zip)\b.*|\.(?:txt|json|py|pdf|html|docx?|rar|7z|tar|t?gz)\b|\(\d+\)|(?<![^\W_])"
    rf"(?:lab[ _-]?\d?(?:[ _-](?:{TOPICS}))?|final|copy(?: of)?|(?:v|attempt|version)[ _-]?\d+)"
    r"(?![^\W_])",
    re.IGNORECASE,
)


class Author(NamedTuple):
    """What a path tells. Only a course site gives more than the name, which may be empty."""

    name: str
    id: str = ""
    late: bool = False
    upload: int = 0  #: Canvas numbers its uploads in order of time.


def author_of(path: PurePosixPath) -> Author:
    """The student that a course site names, or else the path less its words about the lab.

    Words that it does not know are kept, so two students are not taken for one.

    Examples:
        >>> author_of(PurePosixPath("Ada Lovelace_1815_assignsubmission_file/lab1.ipynb"))[:2]
        ('Ada Lovelace', '1815')
        >>> author_of(PurePosixPath("lab 1/ada/lab1_regret (2).ipynb")).name
        'ada'
    """
    for part in path.parts:
        if found := MOODLE.match(part):
            return Author(found["name"].strip("_ "), found["id"])
    if matches := [found for part in reversed(path.parts) if (found := CANVAS.match(part))]:
        # A course's folder or a student's own file may look alike, but Canvas's numbers are larger.
        found = max(matches, key=lambda found: float(found["upload"] or "inf"))
        return Author(found["name"], found["id"], bool(found["late"]), int(found["upload"] or 0))
    names = (ABOUT_THE_WORK.sub("", part).strip(" _-.") for part in path.parts)
    return Author("/".join(dict.fromkeys(filter(None, names))))
