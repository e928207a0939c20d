"""The right answer to a numeric question, such as `2 * (2 * cosh(coupling))^2`.

Python's parser reads it, but it is never run: only what `_value` spells out has a meaning.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from lrbm.engine.errors import LabError

from ..mistakes import known

_LONGEST = 400
_SYMBOLS = str.maketrans({"−": "-", "×": "*", "^": "**"})
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    **{name: getattr(math, name) for name in ("exp", "log", "sqrt", "cosh", "sinh", "tanh", "floor", "ceil")},
}
_ADVICE = f"use numbers with a decimal point, names, + - * / ^, and {', '.join(_FUNCTIONS)}"


@dataclass(frozen=True, eq=False)
class Expression:
    """A formula as a lesson wrote it, with the `names` of the numbers and settings that it needs."""

    text: str
    names: tuple[str, ...]
    _tree: ast.expr

    @classmethod
    def read(cls, text: str, allowed: Collection[str]) -> "Expression":
        # A student's own number arrives with a true minus sign. It stays whole: <<b>>^2 is (−2)², not −(2²).
        source = re.sub(r"(^|[-+*/^(,×−] *)(−[0-9.]+)(?= *\^)", r"\1(\2)", text.strip().lower())
        source = re.sub(r"([0-9.]+) ?%", r"\1e-2", " ".join(source.translate(_SYMBOLS).split()))
        try:
            if len(source) > _LONGEST:
                raise SyntaxError
            tree = ast.parse(source, mode="eval").body
            names = _names(tree)
        except (SyntaxError, ValueError) as error:
            raise LabError(f"Cannot read {text[:80]!r}: {_ADVICE}.") from error
        return cls(text, tuple(dict.fromkeys(known("number or setting", name, allowed) for name in names)), tree)

    @property
    def sole_name(self) -> str | None:
        """The name, if the formula is no more than one name, or that in per cent."""
        found = re.fullmatch(r"(?:100 \* )?([a-z_][\w.]*)(?: \* 100)?", ast.unparse(self._tree))
        return found[1] if found else None

    def value(self, numbers: Mapping[str, float]) -> float:
        try:
            if math.isfinite(value := _value(self._tree, numbers)):
                return value
        except (ArithmeticError, ValueError, TypeError, KeyError):
            pass
        given = ", ".join(f"{name} = {numbers.get(name, math.nan):.4g}" for name in self.names)
        raise LabError(f"`{self.text}` has no value{f' for {given}' if given else ''}.")


def _names(node: ast.expr) -> list[str]:
    """The names in a formula. It raises a SyntaxError for whatever `_value` does not know."""
    match node:
        case ast.Constant(value=int() | float()):
            return []
        case ast.Name() | ast.Attribute(value=ast.Name()):
            return [ast.unparse(node)]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
            return _names(operand)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            return _names(left) + _names(right)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            if len(arguments) >= 2 if name in ("min", "max") else len(arguments) == 1:
                return [each for argument in arguments for each in _names(argument)]
    raise SyntaxError


def _value(node: ast.expr, numbers: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.UnaryOp(op=sign, operand=operand):
            return _value(operand, numbers) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATORS[type(sign)](_value(left, numbers), _value(right, numbers))
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return float(_FUNCTIONS[name](*(_value(argument, numbers) for argument in arguments)))
    return numbers[ast.unparse(node)]
