"""The pages on real data show what their examples print."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n\n```text\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["real-data", "diagnose", "files", "environments/forecast"])
def test_the_output_shown_is_the_output(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = EXAMPLE.findall((DOCS / f"{page}.md").read_text("utf-8")), {}
    assert examples
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out.split() == shown.split()
