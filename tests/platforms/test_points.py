import pytest

from hginterop.gaussian import normal_points


def test_the_samplers_points_are_the_same_on_every_system_and_version():
    points = normal_points(4, 14, 1)
    assert points[:, 0] == pytest.approx([0.1047268, -1.4183100, 0.8653103, 0.3292040], abs=1e-6)
    assert points[:, -1] == pytest.approx([-0.3624941, -0.3661726, 0.4206532, 0.3430046], abs=1e-6)
