import pytest

from tests.workbook.solver import solver_workbook


@pytest.fixture
def solver(tmp_path):
    return solver_workbook(tmp_path / "solver.xlsx")
