"""Model formulas in R's notation (Wilkinson & Rogers 1973).

A formula is parsed into a tree of names, numbers, operators and the functions listed here. No part
of it reaches an interpreter, so it can do nothing but describe a model.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product

from evidence.errors import InputError, nearest

FACTOR_FUNCTIONS = ("factor", "as.factor", "C")
FUNCTIONS = (
    *FACTOR_FUNCTIONS,
    *("poly", "I", "log", "log2", "log10", "exp", "sqrt", "abs", "center", "scale"),
)
MAX_TOKENS = 250
MAX_TERMS = 256

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      | (?P<name>[^\W\d][\w.]*) | `(?P<quoted>[^`]+)`
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<symbol>\*\*|==|[-+*/:^~(),×−])
      | (?P<other>\S)
    )""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "×": ":", "−": "-"}
_BINDING = {"==": 1, "+": 2, "-": 2, "*": 3, "/": 3, ":": 4, "^": 6}
_SIGN_BINDING = 5


@dataclass(frozen=True)
class Node:
    """A name, number, text, call or operator. `typed` is how the user wrote it."""

    kind: str
    value: str
    parts: tuple["Node", ...] = ()
    typed: str = field(default="", compare=False)

    def columns(self) -> Iterator[str]:
        if self.kind == "name":
            yield self.value
        for part in self.parts:
            yield from part.columns()


Term = frozenset[Node]
INTERCEPT: Term = frozenset()


@dataclass(frozen=True)
class Formula:
    """A response and its terms. `variables` are in the order typed."""

    text: str
    response: Node
    terms: tuple[Term, ...]
    variables: tuple[Node, ...]


def parse_formula(text: str, option: str, spelt: Callable[[str], str]) -> Formula:
    """Read a formula such as "score ~ age + cue * task"; `option` is the field that it came in.

    `spelt` gives a name as the data have it.
    """
    parser = _Parser(text, option, spelt)
    if "~" not in text:
        raise parser.refuse('it needs a response and "~", as in "score ~ cue"')
    response = parser.expression()
    parser.expect("~")
    right = parser.expression()
    parser.expect("")
    terms = parser.terms(right, [INTERCEPT])
    used = frozenset().union(*terms)
    variables = dict.fromkeys(node for node in _variables(right) if node in used)
    return Formula(text.strip(), response, tuple(terms), tuple(variables))


def _variables(node: Node) -> Iterator[Node]:
    if node.kind == "operator":
        for part in node.parts:
            yield from _variables(part)
    else:
        yield node


class _Parser:
    """Precedence climbing over the tokens, then the algebra of terms over the tree."""

    def __init__(self, text: str, option: str, spelt: Callable[[str], str]) -> None:
        self.text, self.option, self.spelt, self.place = text.strip(), option, spelt, 0
        if len(self.text) > 40 * MAX_TOKENS:
            raise InputError(f"`{option}` is too long to be a formula.")
        self.tokens = list(_TOKEN.finditer(self.text))
        if len(self.tokens) > MAX_TOKENS:
            raise self.refuse(f"it has more than {MAX_TOKENS} names and operators")

    def refuse(self, cause: str) -> InputError:
        return InputError(f'`{self.option}` "{self.text}" is not a model: {cause.rstrip(".")}.')

    def peek(self) -> str:
        spelled = self.tokens[self.place][0].strip() if self.place < len(self.tokens) else ""
        return _SPELLINGS.get(spelled, spelled)

    def unexpected(self) -> InputError:
        if not self.peek():
            return self.refuse("it ends too soon")
        if self.peek() == "|":
            return self.refuse("name the participants' column in `subject`, not in the formula")
        return self.refuse(
            f'"{self.peek()}" is out of place. A formula holds column names and + - * : / ^; '
            "a name with spaces or signs in it goes between backticks"
        )

    def expect(self, symbol: str) -> None:
        if self.peek() != symbol:
            raise self.unexpected()
        self.place += 1

    def node(self, first: int, kind: str, value: str, *parts: Node) -> Node:
        typed = self.text[self.tokens[first].start() : self.tokens[self.place - 1].end()]
        return Node(kind, value, parts, typed.strip().replace("`", ""))

    def expression(self, above: int = 0) -> Node:
        first = self.place
        left = self.operand()
        while _BINDING.get(operator := self.peek(), 0) > above:
            self.place += 1
            # Powers group from the right, and everything else from the left.
            right = self.expression(_BINDING[operator] - (operator == "^"))
            left = self.node(first, "operator", operator, left, right)
        return left

    def operand(self) -> Node:
        first, symbol = self.place, self.peek()
        kind = self.tokens[first].lastgroup if symbol else None
        if kind in (None, "symbol", "other") and symbol not in ("(", "-"):
            raise self.unexpected()
        self.place += 1
        if symbol == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if symbol == "-":
            return self.node(first, "operator", "-", self.expression(_SIGN_BINDING))
        if kind == "name" and self.peek() == "(":
            return self.call(first, symbol)
        if kind in ("name", "quoted"):
            name = self.spelt(symbol.strip("`"))
            return Node("name", name, typed=name)
        return self.node(first, str(kind), symbol[1:-1] if kind == "text" else symbol)

    def call(self, first: int, function: str) -> Node:
        if function == "Error":
            raise self.refuse("name the participants' column in `subject`, and leave out Error()")
        if function not in FUNCTIONS:
            raise self.refuse(
                f'"{function}" is not one of its functions.{nearest(function, FUNCTIONS)} '
                f"They are {', '.join(FUNCTIONS)}"
            )
        self.expect("(")
        arguments = [self.expression()]
        if function == "poly":
            if self.peek() != ",":
                raise self.refuse('poly needs a degree, as in "poly(age, 2)"')
            self.expect(",")
            arguments.append(self.expression())
        self.expect(")")
        return self.node(first, "call", function, *arguments)

    def terms(self, node: Node, so_far: list[Term]) -> list[Term]:
        """The terms `so_far`, after adding or removing those that `node` stands for."""
        if node.kind == "number" and node.value in ("0", "1"):
            return _union(so_far, [INTERCEPT]) if node.value == "1" else [t for t in so_far if t]
        if node.kind in ("name", "call"):
            return _union(so_far, [frozenset([node])])
        if node.kind != "operator" or node.value == "==":
            raise self.refuse(f'{node.typed} is not a term; write arithmetic inside "I( )"')
        if node.value == "+":
            return self.terms(node.parts[1], self.terms(node.parts[0], so_far))
        if node.value == "-":
            kept = self.terms(node.parts[0], so_far) if len(node.parts) == 2 else so_far
            removed = self.terms(node.parts[-1], [])
            if not set(removed) & set(kept):
                raise self.refuse(f'"{node.parts[-1].typed}" is taken out but was never in')
            return [term for term in kept if term not in removed]
        return self.limited(_union(so_far, self.crossed(node)))

    def crossed(self, node: Node) -> list[Term]:
        left = self.terms(node.parts[0], [])
        if node.value == "^":
            power = node.parts[1].value
            if len(left) < 2 or not power.isdecimal():
                raise self.refuse(f'for a power of a number write "I({node.typed})" or use poly')
            terms = left
            for _ in range(min(int(power), len(left)) - 1):
                terms = self.limited(_union(terms, [a | b for a, b in product(terms, left)]))
            return terms
        right = self.terms(node.parts[1], [])
        if node.value == "/":
            return _union(left, [term.union(*left) for term in right])
        interactions = [a | b for a, b in product(left, right)]
        return interactions if node.value == ":" else _union(left, right, interactions)

    def limited(self, terms: list[Term]) -> list[Term]:
        if len(terms) > MAX_TERMS:
            raise self.refuse(f"it has more than {MAX_TERMS} terms")
        return terms


def _union(*lists: list[Term]) -> list[Term]:
    return list(dict.fromkeys(term for terms in lists for term in terms))
