"""A typed formula as LaTeX for a line of text, with its terms as they were typed."""

import ast
from collections.abc import Mapping

_SUM, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(5)  # how tightly each binds
_NAMES = {"pi": r"\pi", "inf": r"\infty"}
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
}


def latex(tree: ast.expr, symbols: Mapping[str, str]) -> str:
    """Without dollars. `symbols` stand for x and y."""

    def bound(node: ast.expr, tightness: int) -> str:
        text, own = written(node)
        return text if own >= tightness else f"({text})"

    def written(node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(value=value):
                digits, _, power = repr(value).partition("e")
                if not power:
                    return digits, _ATOM
                return rf"{digits} \cdot " * (digits != "1") + f"10^{{{int(power)}}}", _PRODUCT
            case ast.Name(id=name):
                return {**_NAMES, **symbols}.get(name, name), _ATOM
            case ast.UnaryOp(op=sign, operand=operand):
                return "{-}" * isinstance(sign, ast.USub) + bound(operand, _QUOTIENT), _SUM
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                inner = bound(argument, _QUOTIENT if name == "log1p" else _SUM)
                return _CALLS.get(name, rf"\{name}(#)").replace(
                    "#", inner
                ), _ATOM if name == "abs" else _POWER
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() as sign, right=right):
                between = " + " if isinstance(sign, ast.Add) else " - "
                return bound(left, _SUM) + between + bound(right, _QUOTIENT), _SUM
            case ast.BinOp(
                left=ast.UnaryOp(op=sign, operand=left), op=ast.Mult() | ast.Div() as op, right=right
            ):
                return written(ast.UnaryOp(sign, ast.BinOp(left, op, right)))  # -x y, not (-x) y
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                first, second = coefficient(left), bound(right, _PRODUCT)
                return first + (r" \cdot " if second[0].isdigit() else r"\,") + second, _PRODUCT
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return f"{bound(left, _QUOTIENT)}/{bound(right, _POWER)}", _QUOTIENT
            case ast.BinOp(left=left, right=right):
                return f"{bound(left, _ATOM)}^{{{bound(right, _SUM)}}}", _POWER
            case ast.Compare(left=left, ops=signs, comparators=rest):
                pairs = zip(signs, rest, strict=True)
                others = (
                    f" {'<' if isinstance(sign, ast.Lt) else '>'} {bound(x, _SUM)}" for sign, x in pairs
                )
                return bound(left, _SUM) + "".join(others), _SUM
        assert isinstance(node, ast.Tuple)
        return r",\ ".join(bound(part, _SUM) for part in node.elts), _SUM

    def coefficient(node: ast.expr) -> str:
        match node:
            case ast.BinOp(
                left=ast.Constant(value=int() as above),
                op=ast.Div(),
                right=ast.Constant(value=int() as below),
            ):
                return rf"\frac{{{above}}}{{{below}}}"
        return bound(node, _PRODUCT)

    return written(tree)[0]
