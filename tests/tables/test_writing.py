import datetime as dt
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pandas.testing import assert_frame_equal

from expert_envs.tables import read_table, write_table

DATES = pd.to_datetime(["2024-01-12", "2024-01-13"]).rename("date")
EXPECTED = pd.DataFrame({"load": [1200.5, -3.25], "météo": [1000, np.nan]}, DATES)


def sheets(frame, path, **about):
    write_table(frame, path, about=about)
    return {sheet.title: list(sheet.values) for sheet in load_workbook(path)}


def test_a_workbook_keeps_every_digit(tmp_path):
    seeds, regrets = [7, 2**53 + 1, 2**64 + 1], [0.1 + 0.2, 1 / 3, 5e-324]
    frame = pd.DataFrame({"seed": seeds, "regret": regrets})
    book = sheets(frame, tmp_path / "t.xlsx", seed=2**63 + 1)
    assert [(int(seed), regret) for seed, regret in book["table"][1:]] == [
        *zip(seeds, regrets, strict=True)
    ]
    assert book["table"][1][0] == 7 and int(dict(book["about"])["seed"]) == 2**63 + 1


def test_a_workbook_keeps_long_text_whole(tmp_path):
    means = np.random.default_rng(0).random(4000).tolist()
    book = sheets(pd.DataFrame({"means": [means, means]}), tmp_path / "t.xlsx", means=means)
    assert "".join(book["about"][1][1:]) == "".join(*book["long text"]) == str(means)
    assert book["table"][1:] == [("see row 1 of 'long text'",)] * 2


def test_a_workbook_keeps_old_dates_and_fine_times(tmp_path):
    days = ["1659-01-01", "1899-12-30", "1899-12-31", "1900-02-28", "1900-03-01"]
    frame = pd.DataFrame({"x": np.arange(5.0)}, pd.Index(np.array(days, "M8[s]"), name="day"))
    moment = np.datetime64("2020-01-01T00:00:00.000000001")
    book = sheets(frame, tmp_path / "t.xlsx", start=moment)
    assert [row[0] for row in book["table"][1:]] == [*days[:4], dt.datetime(1900, 3, 1)]
    assert dict(book["about"])["start"] == str(moment)
    assert read_table(tmp_path / "t.xlsx")["x"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_written_table_reads_back(tmp_path, suffix):
    write_table(EXPECTED, tmp_path / f"out{suffix}", about={"seed": 0})
    assert_frame_equal(read_table(tmp_path / f"out{suffix}"), EXPECTED, check_index_type=False)


def test_text_never_becomes_a_formula(tmp_path):
    frame = pd.DataFrame({"=1+1": [-1.0, 2.0]}, pd.Index(["@x", "#N/A"], name="-a"))
    write_table(frame, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "'-a,'=1+1\n'@x,-1.0\n#N/A,2.0\n"
    write_table(frame, tmp_path / "out.xlsx")
    sheet = load_workbook(tmp_path / "out.xlsx").active
    kinds = {cell.value: cell.data_type for row in sheet for cell in row}
    assert kinds == {"-a": "s", "=1+1": "s", "@x": "s", "#N/A": "s", -1: "n", 2: "n"}


def test_json_keeps_its_first_format(tmp_path):
    write_table(EXPECTED, tmp_path / "out.json", about={"means": np.ones(2), "gap": np.inf})
    written, stored = (
        json.loads(path.read_bytes())
        for path in (tmp_path / "out.json", Path(__file__).with_name("table-v1.json"))
    )
    assert written == stored | {"package_version": written["package_version"]}


def test_json_drops_no_column_unseen(tmp_path):
    with pytest.raises(ValueError, match="two columns named 'a'"):
        write_table(pd.DataFrame([[1, 2]], columns=["a", "a"]), tmp_path / "out.json")


def test_a_failed_write_keeps_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(self, draft):
        draft.write_text("half")
        raise OSError(28, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("earlier")
    monkeypatch.setattr("expert_envs.tables.writing._write_csv", fill_the_disk)
    with pytest.raises(OSError, match=r"out\.csv: No space"):
        write_table(EXPECTED, path)
    assert [p.read_text() for p in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(ValueError, match=r"must end in \.csv"):
        write_table(EXPECTED, tmp_path / "out.txt")
