from duallyflat.diagrams.core.formatting import readout, written_point


def test_readouts_keep_their_form():
    assert readout(-1e-9, 1) == r"\num{0.000}"
    assert readout(0.25, 1, signed=True) == r"\num{+0.250}"
    assert readout(-1e-17, 1, signed=True) == r"\num{0.000}"
    assert readout(1.5e-7, 3e-6) == r"\num{0.150}{\times}10^{-6}"
    assert written_point([100000003, 1 / 3]) == r"(\num{100000003},\,\num{0.3333})"
