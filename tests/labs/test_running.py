from expert_envs.labs.running import Cell, run_cells


def test_a_cell_that_prints_for_ever_is_left_out():
    endless = "while x := 2: print('still here'); import time; time.sleep(0.01)"
    cells = list(map(Cell, ["x = 1", endless, "assert x == 1"]))
    run_cells(cells, timeout=3)
    assert [cell.problem for cell in cells] == ["", "ran for more than 3 s", ""]
