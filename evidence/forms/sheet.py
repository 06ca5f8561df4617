"""The sheet on which a result's working is written: each formula, with its values filled in."""

import math
import re

import numpy as np

from evidence.records.notation import magnitude
from evidence.records.results import Calculation, Working
from evidence.stats.effect_sizes import hedges_correction

_SYMBOL = re.compile(r"\{([^}]+)\}")
_INPUT_SYMBOLS = {"sse1": "SSE1", "sse2": "SSE2", "rsq1": "R1²", "rsq2": "R2²", "complexity": "C"}
# What a formula may use before a line of its own has explained it.
_STORED_SYMBOLS = {"n": "n", "N": "participants", "df": "df", "m": "n_effective", "t": "t"}


class Sheet:
    """Lines of working. A formula names earlier values in braces."""

    def __init__(self, result: Calculation) -> None:
        self.result, self.given = result, result.input
        self.sign = "-" if self.given.get("reverse") else ""
        self.lines: list[Working] = []
        self.values = {_INPUT_SYMBOLS.get(k, k): written(v) for k, v in self.given.items()}
        stored = {symbol: getattr(result, name) for symbol, name in _STORED_SYMBOLS.items()}
        self.values |= {symbol: written(v) for symbol, v in stored.items() if v is not None}

    def add(self, symbol: str, formula: str, stored: str) -> None:
        """A line for a stored number, if the result has it."""
        if stored.startswith("log_lr_"):
            log = getattr(self.result.log_lr, stored.removeprefix("log_lr_"))
            self._line(symbol, formula, stored, None if log is None else _ratio(log))
        elif (value := getattr(self.result, stored)) is not None:
            self._line(symbol, formula, stored, (_ratio if stored == "log_bf" else written)(value))

    def step(self, symbol: str, formula: str, value: float) -> None:
        """A line for a number on the way."""
        self._line(symbol, formula, None, written(value))

    def hedges_factor(self, suffix: str = "") -> None:
        """A line for J on the df of this suffix, unless there is one."""
        if f"J{suffix}" not in self.values:
            factor = float(hedges_correction(np.array(float(self.values[f"df{suffix}"]))))
            formula = "Γ({df} / 2) / (√({df} / 2) × Γ(({df} - 1) / 2))".replace("df", f"df{suffix}")
            self.step(f"J{suffix}", formula, factor)

    def _line(self, symbol: str, formula: str, stored: str | None, value: str | None) -> None:
        if value is None:
            return
        filled = _SYMBOL.sub(lambda found: _bracketed(self.values.get(found[1], found[1])), formula)
        named = _SYMBOL.sub(r"\1", formula)
        self.lines.append(
            Working(symbol, stored, named, None if filled == named else filled, value)
        )
        self.values[symbol] = value


def sign_of(value: float | None) -> str:
    return "-" if value is not None and value < 0 else ""


def written(value: object) -> str:
    return (
        f"{value:.6g}" if isinstance(value, float) and value % 1 else str(value).removesuffix(".0")
    )


def _ratio(log: float) -> str:
    return f"{math.exp(log):.6g}".replace("e+", "e") if abs(log) < 700 else magnitude(log)


def _bracketed(value: str) -> str:
    return f"({value})" if value.startswith("-") else value
