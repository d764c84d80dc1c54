import numpy as np
from scipy.stats import qmc

from hginterop.gaussian.sampled import sobol


def test_the_direction_numbers_span_scipys_points_however_the_cache_stands(tmp_path, monkeypatch):
    monkeypatch.setattr(sobol, "user_cache_path", lambda *_, **__: tmp_path)
    expected = {tuple(point) for point in qmc.Sobol(5, scramble=False).random(64)}
    for state in ("empty", "filled", "cut short"):
        points = np.zeros((1, 5), int)
        for direction in sobol.direction_numbers(5, 6):
            points = np.vstack([points, points ^ direction])
        assert {tuple(point) for point in points / 2**sobol.BITS} == expected
        (file,) = (tmp_path / "sobol").iterdir()
        if state == "filled":
            file.write_bytes(file.read_bytes()[:100])
