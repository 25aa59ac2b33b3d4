"""Replacing symbols in markup, and reading them as authors type them."""

import pytest

from duallyflat.diagrams.core.edits import read_notation
from duallyflat.diagrams.core.notation.substitution import notated, verbatim
from duallyflat.errors import BadInput
from duallyflat.layout.fonts import TIMES
from duallyflat.layout.typeset import typeset

KL = r"D_{\mathrm{KL}}(#1 \| #2)"


@pytest.mark.parametrize(
    ("notation", "before", "after"),
    [
        ({"Q": "q^*"}, r"\theta_Q + Q^2 + Q_m + PQ^2", r"\theta_{q^*} + {q^*}^2 + q_m^* + P{q^*}^2"),
        ({"psi": "F^2"}, r"\psi^* + \psi'' + \sqrt{\psi}", r"(F^2)^* + (F^2)'' + \sqrt{F^2}"),
        ({"psi": "F"}, r"\nabla\psi^* + {\psi^*}' + D_\psi", r"\nabla F^* + {F^*}' + D_F"),
        ({"theta": "w_n"}, r"\hat\theta + \hat{\theta}_1^2", r"\hat w_n + \hat w_{n,1}^2"),
        ({r"\hat\theta": "v", "theta": "w"}, r"\hat{\theta}_1 - \theta", "v_1 - w"),
        ({"R": "alpha"}, "Rx", r"\alpha x"),
        ({"theta": "eta", "eta": "theta"}, r"\e{\theta}\cdot\m{\eta}", r"\e{\eta}\cdot\m{\theta}"),
        ({"P": "Q", "Q": "R_P"}, "P = Q", "Q = R_P"),
        ({"ψ*": "G", "psi": "F"}, r"\psi^{\ast}(\eta) + \psi^{**}", r"G(\eta) + F^{**}"),
        ({"θ₁": "a", "p0": "u"}, r"\theta_{1}\theta_{12} + p^2_0", r"a\theta_{12} + u^2"),
        ({"s": "1 - t"}, "2s + f(s) + P^s + s^2 = s", "2(1 - t) + f(1 - t) + P^{1 - t} + (1 - t)^2 = 1 - t"),
        ({"psi": r"\log Z"}, r"\psi(\theta) + \psi^*", r"\log Z(\theta) + (\log Z)^*"),
        ({"P": "p", "e": "u"}, r"\e{P} \mathrm{Pe} \text{P e} \exp", r"\e{p} \mathrm{Pe} \text{P e} \exp"),
        ({"T": "t", r"\mathrm{T}": r"\top"}, r"T^{\mathrm{T}} \mathcal{T}", r"t^{\top} \mathcal{T}"),
        ({"KL": "D"}, r"\mathrm{KL}[P:Q]", "D[P:Q]"),
        ({"KL": KL}, r"\mathrm{KL} \geq 0", r"D_{\mathrm{KL}} \geq 0"),
        ({"KL": KL, "p": "u"}, r"\mathrm{KL}[\m{q} : p]", r"D_{\mathrm{KL}}(\m{q} \| u)"),
        ({"KL": "D(#2, #1)"}, r"\gap{\mathrm{KL}}[a[0]:\mathrm{KL}[b:c]]^2", r"\gap{D(D(c, b), a[0])^2}"),
        ({"KL": "D_#1(#2^2)"}, r"\mathrm{KL}[\e{a}:b^2]", "D_{a}((b^2)^2)"),
        ({"KL": r"D\left(#1;#2\right)"}, r"\mathrm{KL}[\e{a}:b]", r"D\left({a};b\right)"),
        ({"D_psi": "B(#1, #2)", "psi": "F"}, r"D_\psi[\theta:\psi]", r"B(\theta, F)"),
        ({"D": "B(#1, #2)", "psi": "F"}, r"D_\psi[a:b]", "B_F(a, b)"),
    ],
)
def test_the_result_is_right_and_can_be_set(notation, before, after):
    assert notated(f"${before}$", read_notation(notation)) == f"${after}$"
    assert typeset(f"${after}$", TIMES).width > 0


def test_words_values_and_an_authors_text_are_left_alone():
    swap = read_notation({"P": "Q", "Q": "P", "e": "u"})
    assert notated(r"P \e{is \$P\$ or $P = \val{P}$}", swap) == r"P \e{is \$P\$ or $Q = \val{P}$}"
    assert notated(verbatim(r"from $\e{P} - Q$") + " to $P$", swap) == r"from $\e{P} - Q$ to $Q$"


@pytest.mark.parametrize("key", ["psi", r"\psi", "ψ", r"$\psi$", " psi "])
@pytest.mark.parametrize("value", [r"\phi^*", r"$\phi^*$", "phi*", "ϕ^{*}", r"\(\phi^*\)"])
def test_spellings(key, value):
    assert read_notation({key: value}) == read_notation([r"psi=\phi^*"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"thetta": "w"}, "thetta: it is not a symbol.*did you mean theta"),
        ({"kl": "D"}, "did you mean KL"),
        ({"": "x"}, "expected one formula"),
        ({"P": ""}, "P: expected one formula"),
        ({"P": "$a$ or $b$"}, "P: expected one formula"),
        ({"P": r"\e{p}"}, "no colours"),
        ({"P": "p_{1"}, "P: the braces"),
        ({"P": "\theta"}, "P: .*single quotation marks"),
        ({"P": 1}, "P: expected text"),
        ({"P": "{" * 5000 + "}" * 5000}, "the limit is 120"),
        ({"KL": "D(#1, #3)"}, "KL: a template has only #1 and #2"),
        ({"psi": "F", "ψ": "G"}, "given twice"),
        ("psi", "as in psi=F"),
    ],
)
def test_bad_input(given, message):
    with pytest.raises(BadInput, match=message):
        read_notation(given)
