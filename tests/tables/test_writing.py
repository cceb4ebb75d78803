import datetime as dt

import numpy as np
import pandas as pd
from openpyxl import load_workbook

from expert_envs.tables import read_table, write_table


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
