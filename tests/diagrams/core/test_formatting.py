from duallyflat.diagrams.core.formatting import readout


def test_a_readout_that_rounds_up_takes_the_next_power():
    assert readout(99999990.3) == r"\num{1.000}{\times}10^{8}"
    assert readout(99994000) == r"\num{9.999}{\times}10^{7}"
