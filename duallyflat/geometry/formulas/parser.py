"""A typed formula or domain as a syntax tree. What people read in two ways is refused, never guessed at."""

import ast
from functools import lru_cache

from duallyflat.errors import BadInput
from duallyflat.geometry.formulas.formula import FUNCTIONS, constants_in
from duallyflat.geometry.formulas.lexer import Token, tokens

_NAMES = ("x", "y", "e", "pi", "inf")


def _varies(node: ast.expr) -> bool:
    """Whether it has a variable or a named constant."""
    names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    return any(name in ("x", "y") for name in names) or bool(constants_in(node))


class _Parser:
    """Recursive descent: each rule, from `listing` to `_atom`, binds more tightly than the last."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._ahead = [Token("", False), *reversed(tokens(text))]
        self._closers = [""]

    @property
    def _next(self) -> Token:
        return self._ahead[-1]

    def _take(self, *choices: str) -> str | None:
        return self._ahead.pop().text if self._next.text in choices else None

    def _unreadable(self) -> BadInput:
        return BadInput(
            f"cannot read {self._text!r}; check its brackets and operators, as in x*log(x) + x^2/2"
        )

    def _ambiguous(self, readings: str) -> BadInput:
        return BadInput(f"{self._text!r} can be read in two ways; add brackets, as in {readings}")

    def _at_constant(self) -> bool:
        return self._next.text[:1].isalpha() and self._next.text not in ("frac", *_NAMES, *FUNCTIONS)

    def _at_factor(self) -> bool:
        """Whether a factor comes next with no sign before it, as in 2x."""
        text = self._next.text
        return self._closers[-1] != "|" if text == "|" else text == "(" or text[:1].isalpha()

    def listing(self) -> ast.expr:
        """Everything up to and including the closing bracket, or the end."""
        parts = [self._comparison()]
        while self._take(","):
            parts.append(self._comparison())
        if self._take(self._closers.pop()) is None:
            raise self._unreadable()
        return ast.Tuple(parts) if parts[1:] else parts[0]

    def _comparison(self) -> ast.expr:
        first, signs, rest = self._sum(), list[ast.cmpop](), []
        while sign := self._take("<", ">"):
            signs.append(ast.Lt() if sign == "<" else ast.Gt())
            rest.append(self._sum())
        return ast.Compare(first, signs, rest) if signs else first

    def _sum(self) -> ast.expr:
        node = self._product()
        while sign := self._take("+", "-"):
            node = ast.BinOp(node, ast.Add() if sign == "+" else ast.Sub(), self._product())
        return node

    def _product(self) -> ast.expr:
        node = self._signed()
        while True:
            if self._take("*") or self._at_factor():
                node = ast.BinOp(node, ast.Mult(), self._signed())
            elif self._take("/"):
                node = ast.BinOp(node, ast.Div(), self._signed())
                # In 1/2 x the space sets off a coefficient.
                if self._at_factor() and (self._next.touches or _varies(node)):
                    raise self._ambiguous("x/(2y) or (x/2)y")
            else:
                return node

    def _signed(self) -> ast.expr:
        if sign := self._take("+", "-"):
            return ast.UnaryOp(ast.UAdd() if sign == "+" else ast.USub(), self._signed())
        return self._power()

    def _power(self) -> ast.expr:
        base = self._atom()
        if not self._take("^"):
            return base
        bare, exponent = self._next.text != "(", self._signed()
        # x^2y is clear, but e^2x and e^xy usually mean e^(2x) and e^(xy).
        is_doubtful = _varies(exponent) or not _varies(base) or constants_in(base) or self._at_constant()
        if bare and self._at_factor() and self._next.touches and is_doubtful:
            raise self._ambiguous("e^(2x) or (e^2)x")
        return ast.BinOp(base, ast.Pow(), exponent)

    def _atom(self) -> ast.expr:
        if self._next.text in _NAMES or self._at_constant():
            return ast.Name(self._ahead.pop().text)
        if name := self._take(*FUNCTIONS):
            return ast.Call(ast.Name(name), [self._argument(name)], [])
        if self._take("frac"):
            return ast.BinOp(self._enclosed("(", ")"), ast.Div(), self._enclosed("(", ")"))
        if self._next.text == "|":
            # Bars round a constant are the halves of two nested pairs, as in |2|x| - 1|.
            if not _varies(inside := self._enclosed("|", "|")):
                raise self._ambiguous("abs(2 abs(x) - 1)")
            return ast.Call(ast.Name("abs"), [inside], [])
        if self._next.text.lstrip(".")[:1].isdigit():
            number = self._ahead.pop().text
            return ast.Constant(int(number) if number.isdigit() else float(number))
        return self._enclosed("(", ")")

    def _argument(self, function: str) -> ast.expr:
        if self._next.text == "(":
            return self._atom()
        if self._next.text not in ("x", "y", "|", "frac", *FUNCTIONS) and not self._at_constant():
            raise BadInput(f"{function} needs its argument in brackets; write {function}(x)")
        argument = self._atom()
        if self._next.text in ("^", "/") or (self._at_factor() and self._next.text not in FUNCTIONS):
            raise self._ambiguous(f"{function}(x/y) or {function}(x)/y")
        return argument

    def _enclosed(self, opener: str, closer: str) -> ast.expr:
        if not self._take(opener):
            raise self._unreadable()
        self._closers.append(closer)
        return self.listing()


@lru_cache(maxsize=64)
def syntax_tree(text: str) -> ast.expr:
    """The text in Python's nodes, which here are only data: nothing compiles or runs them."""
    try:
        return _Parser(text).listing()
    except RecursionError:
        raise BadInput("the formula nests its brackets too deeply; simplify it") from None
