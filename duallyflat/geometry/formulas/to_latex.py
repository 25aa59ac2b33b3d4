"""A typed formula as LaTeX for a line of text, with its terms as they were typed."""

import ast
import re
from collections.abc import Mapping

_SUM, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(5)  # how tightly each binds
_GREEK_NAMES = "alpha beta gamma delta epsilon zeta eta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
GREEK = dict(zip("αβγδεζηκλμνξρστφχψω", _GREEK_NAMES.split(), strict=True))
_CALLS = {
    "exp": "e^{#}",
    "sqrt": r"\sqrt{#}",
    "abs": "|#|",
    "atan": r"\arctan(#)",
    "log2": r"\log_{2}(#)",
    "log10": r"\log_{10}(#)",
    "log1p": r"\log(1 + #)",
    "lgamma": r"\log\Gamma(#)",
    "softplus": r"\log(1 + e^{#})",
    "asinh": r"\mathrm{arcsinh}(#)",
    "acosh": r"\mathrm{arccosh}(#)",
    "atanh": r"\mathrm{arctanh}(#)",
    "erf": r"\mathrm{erf}(#)",
    "expm1": "e^{#} - 1",
    "i0": "I_{0}(#)",
}


def symbol(name: str) -> str:
    """A letter or an upright word, with what follows it as a subscript."""
    if indexed := re.fullmatch(r"([a-z]+)(?:_|(?=\d))(.+)", name):
        return f"{symbol(indexed[1])}_{{{symbol(indexed[2].replace('_', ''))}}}"
    if name in ("pi", "inf", "theta", *GREEK.values()):
        return r"\infty" if name == "inf" else f"\\{name}"
    return name if len(name) == 1 or name.isdigit() else rf"\mathrm{{{name.replace('_', '')}}}"


def latex(tree: ast.expr, symbols: Mapping[str, str]) -> str:
    """The LaTeX, without dollars. `symbols` stand for x and y."""

    def bound(node: ast.expr, tightness: int) -> str:
        text, own = written(node)
        return text if own >= tightness else f"({text})"

    def written(node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(value):
                digits, _, power = repr(value).partition("e")
                if not power:
                    return digits, _ATOM
                return rf"{digits} \cdot " * (digits != "1") + f"10^{{{int(power)}}}", _PRODUCT
            case ast.Name(name):
                return symbols.get(name, symbol(name)), _ATOM
            case ast.UnaryOp(sign, operand):
                return "{-}" * isinstance(sign, ast.USub) + bound(operand, _QUOTIENT), _SUM
            case ast.Call(ast.Name(name), [argument]):
                inner = bound(argument, _QUOTIENT if name == "log1p" else _SUM)
                template = _CALLS.get(name, rf"\{name}(#)")
                return template.replace("#", inner), {"abs": _ATOM, "expm1": _SUM}.get(name, _POWER)
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                operator = " + " if isinstance(sign, ast.Add) else " - "
                return bound(left, _SUM) + operator + bound(right, _QUOTIENT), _SUM
            case ast.BinOp(ast.UnaryOp(sign, left), ast.Mult() | ast.Div() as op, right):
                return written(ast.UnaryOp(sign, ast.BinOp(left, op, right)))  # -x y, not (-x) y
            case ast.BinOp(left, ast.Mult(), right):
                first, second = coefficient(left), bound(right, _PRODUCT)
                return first + (r" \cdot " if second[0].isdigit() else r"\,") + second, _PRODUCT
            case ast.BinOp(left, ast.Div(), right):
                return f"{bound(left, _QUOTIENT)}/{bound(right, _POWER)}", _QUOTIENT
            case ast.BinOp(left, _, right):
                return f"{bound(left, _ATOM)}^{{{bound(right, _SUM)}}}", _POWER
            case ast.Compare(left, signs, rest):
                pairs = zip(signs, rest, strict=True)
                others = (
                    f" {'<' if isinstance(sign, ast.Lt) else '>'} {bound(x, _SUM)}" for sign, x in pairs
                )
                return bound(left, _SUM) + "".join(others), _SUM
        assert isinstance(node, ast.Tuple)
        return r",\ ".join(bound(part, _SUM) for part in node.elts), _SUM

    def coefficient(node: ast.expr) -> str:
        match node:
            case ast.BinOp(ast.Constant(int() as above), ast.Div(), ast.Constant(int() as below)):
                return rf"\frac{{{above}}}{{{below}}}"
        return bound(node, _PRODUCT)

    return written(tree)[0]
