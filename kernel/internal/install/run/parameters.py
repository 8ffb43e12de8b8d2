"""Reads the parameters of `uintlab run`, and writes each as Go of the type that its default has."""

import json
import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

import yaml

UNITS = {  # Each has its name in Go, and its nanoseconds.
    "h": ("Hour", 3600 * 10**9),
    "m": ("Minute", 60 * 10**9),
    "s": ("Second", 10**9),
    "ms": ("Millisecond", 10**6),
    "us": ("Microsecond", 10**3),
    "ns": ("Nanosecond", 1),
}
DURATION_PART = r"(\d+(?:\.\d+)?)(h|ms|m|s|us|ns)"
TRUTHS = {"true": "true", "yes": "true", "on": "true", "false": "false", "no": "false", "off": "false"}


class Scalar(NamedTuple):
    text: str
    raw: bool  # It is text even if it reads as a number, unless its default says otherwise.


Value = Scalar | list[Scalar]


def from_yaml(node: yaml.Node) -> Value:
    """Takes a value as it was typed, as YAML would guess a type: text for 1e-3, and 7 for 007."""
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if not all(isinstance(item, yaml.ScalarNode) and not item.tag.endswith(":null") for item in items):
        raise ValueError(f"line {node.start_mark.line + 1} has no number, text, truth value or list of those")
    scalars = [Scalar(item.value, item.style is not None) for item in items]
    return scalars if isinstance(node, yaml.SequenceNode) else scalars[0]


def read_parameters(job: dict[str, Any]) -> dict[str, Value]:
    values = {}
    for text in job["yaml"] or []:
        mapping = yaml.compose(text, yaml.SafeLoader)
        if mapping is not None and not isinstance(mapping, yaml.MappingNode):
            raise TypeError(f"expected lines of NAME: VALUE, not {text!r}")
        values.update({str(name.value): from_yaml(value) for name, value in (mapping.value if mapping else [])})
    values.update({p["name"]: Scalar(p["value"], p["raw"]) for p in job["parameters"] or []})
    for name in values:
        if not name.isidentifier():
            raise ValueError(f"{name!r} is not the name of a variable")
    return values


def number(text: str) -> float | None:
    try:
        return float(re.sub(r"(?i)\.(inf|nan)", r"\1", text))
    except ValueError:
        return None


def guess_type(value: Value) -> str:
    """Is for a name that has no default."""
    if isinstance(value, list):
        kinds = {guess_type(item) for item in value}
        if len(kinds) != 1 and kinds != {"int", "float64"}:
            raise ValueError("a list needs a default, or items of one kind")
        return "[]" + min(kinds)
    if value.raw:
        return "string"
    if value.text.lower() in ("true", "false"):
        return "bool"
    if number(value.text) is not None:
        return "int" if re.fullmatch(r"[-+]?\d+", value.text) else "float64"
    return "time.Duration" if re.fullmatch(f"({DURATION_PART})+", value.text) else "string"


def duration(text: str) -> str:
    """A bare number is seconds, as in --timeout."""
    parts, seconds = re.findall(DURATION_PART, text), number(text)
    if seconds is not None and 0 <= seconds < math.inf:
        parts = [(text, "s")]
    elif not re.fullmatch(f"({DURATION_PART})+", text):
        raise ValueError(f"{text!r} is not a number of seconds, or a duration such as 1m30s")
    total = math.ceil(sum(Decimal(amount) * UNITS[unit][1] for amount, unit in parts))
    return next(f"{total // size} * time.{name}" for name, size in UNITS.values() if total % size == 0)


def go(value: Value, kind: str) -> str:
    """Writes a value as a Go expression of a type."""
    if kind.startswith("[]"):
        if isinstance(value, Scalar):
            value = from_yaml(yaml.compose(f"[{value.text.removeprefix('[').removesuffix(']')}]", yaml.SafeLoader))
        return f"{kind}{{{', '.join(go(item, kind[2:]) for item in value if isinstance(item, Scalar))}}}"
    if isinstance(value, list):
        raise ValueError(f"a list is no {kind}")  # noqa: TRY004
    text, amount = value.text, number(value.text)
    if kind == "string":
        return json.dumps(text, ensure_ascii=False)
    if kind == "time.Duration":
        return duration(text)
    if kind == "bool" and text.lower() in TRUTHS:
        return TRUTHS[text.lower()]
    if kind.startswith("float") and amount is not None:
        return {"nan": "math.NaN()", "inf": "math.Inf(1)", "-inf": "math.Inf(-1)"}.get(repr(amount), repr(amount))
    if re.fullmatch(r"u?int\d*", kind):
        if amount is not None and math.isfinite(amount) and Decimal(text) == int(Decimal(text)):
            return str(int(Decimal(text)))
    elif not re.fullmatch(r"bool|float\d+", kind):  # The compiler judges a type of the user's own.
        return go(value, guess_type(value))
    raise ValueError(f"{text!r} is no {kind}")


def assignment(name: str, value: Value, kind: str | None) -> str:
    """Sets a variable of a type, or declares one."""
    try:
        if kind in (None, "any", "interface{}"):
            return f"{name} {'=' if kind else ':='} {go(value, guess_type(value))}"
        return f"{name} = {go(value, str(kind))}"
    except (ValueError, yaml.YAMLError) as error:
        raise ValueError(f"the parameter {name}: {error}") from error
