"""Whatever a program could rely on in a release is still there."""

from released import FIRST, interface


def test_no_released_name_parameter_flag_cause_or_exercise_has_gone():
    promised = (FIRST / "interface.txt").read_text("utf-8").splitlines()
    assert len(promised) > 400
    assert sorted(set(promised) - set(interface())) == []
