"""The README as the package's description. All other metadata is in pyproject.toml."""

import re
from pathlib import Path

from setuptools import setup

# Outside a clone a relative link leads nowhere, so a link gives way to its words and its path.
RELATIVE = r"\[([^\]]*)\]\((?![a-z]+:|#)([^)]*)\)"
readme = re.sub(rf"!{RELATIVE}\n*", "", Path("README.md").read_text("utf-8"))
setup(
    long_description=re.sub(RELATIVE, r"\1 (`\2`)", readme),
    long_description_content_type="text/markdown",
)
