"""Executes notebooks for `uintlab run`. The job comes as JSON on standard input."""

import json
import math
import os
import re
import signal
import sys
import time
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

UNITS = {"ms": "Millisecond", "s": "Second", "m": "Minute", "h": "Hour"}


def guess(text: str) -> object:
    """Reads the value of -p as papermill does: a truth value, a number, or else text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text


def go(value: object, raw: bool = False) -> str:
    """Writes a value as a Go expression."""
    if isinstance(value, str) and not raw:
        duration = re.fullmatch(r"(\d+)(?:\.(\d{1,3}))?(ms|s|m|h)", value)
        if duration:
            whole, part, unit = duration.groups("")
            scale = f" / {10 ** len(part)}" if part else ""
            return f"{int(whole + part)} * time.{UNITS[unit]}{scale}"
    if isinstance(value, float) and not math.isfinite(value):
        return "math.NaN()" if math.isnan(value) else f"math.Inf({1 if value > 0 else -1})"
    if isinstance(value, (bool, int, float, str)):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        kinds = {type(item) for item in value}
        for allowed, name in (({int}, "int"), ({int, float}, "float64"), ({str}, "string")):
            if kinds and kinds <= allowed:
                return f"[]{name}{{{', '.join(go(item, True) for item in value)}}}"
    raise ValueError(f"{value!r} is not a number, text, a truth value or a list of one kind")


def parameters(job: dict[str, Any]) -> dict[str, str]:
    values = {}
    for text in job["yaml"] or []:
        mapping = yaml.safe_load(text) or {}
        if not isinstance(mapping, dict):
            raise TypeError(f"expected lines of NAME: VALUE, not {text!r}")
        values.update({str(name): go(value) for name, value in mapping.items()})
    for p in job["parameters"] or []:
        values[p["name"]] = go(p["value"] if p["raw"] else guess(p["value"]), p["raw"])
    for name in values:
        if not name.isidentifier():
            raise ValueError(f"{name!r} is not the name of a variable")
    return values


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def inject(path: Path, notebook: NotebookNode, values: dict[str, str]) -> None:
    """Adds a cell that sets the values, after the cell tagged "parameters"."""
    cells = [cell for cell in notebook.cells if not tagged(cell, "injected-parameters")]
    after = next((i + 1 for i, cell in enumerate(cells) if tagged(cell, "parameters")), 0)
    defaults = cells[after - 1].source if after else ""
    lines = ["// Parameters"]
    for name, value in values.items():
        # Assigning keeps the default's type, so that 1 will do for a float64.
        declares = rf"^\s*(var\s+)?(\w+\s*,\s*)*{name}\b[^=\n]*=|^\s*var\s+{name}\b"
        known = re.search(declares, defaults, re.MULTILINE)
        if not known:
            print(f'{path}: no cell tagged "parameters" declares {name}', flush=True)
        lines.append(f"{name} {'=' if known else ':='} {value}")
    cell = nbformat.v4.new_code_cell("\n".join(lines), metadata={"tags": ["injected-parameters"]})
    if notebook.nbformat_minor < 5:
        del cell["id"]
    notebook.cells = [*cells[:after], cell, *cells[after:]]


def execute(path: Path, notebook: NotebookNode) -> str:
    """Runs the cells up to the first that fails, and returns its message."""
    notebook.metadata["kernelspec"] = {"name": "uintlab", "display_name": "UINT Lab (Go)", "language": "go"}
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        cell.outputs, cell.execution_count = [], None
    client = NotebookClient(
        notebook,
        kernel_name="uintlab",
        timeout=None,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:
        client.execute()
    except CellExecutionError as error:
        return f"cell {max(cell.execution_count or 0 for cell in code)} failed: {error.evalue}"
    except RuntimeError as error:
        return f"the kernel failed: {error}; `uintlab doctor` may say why"
    finally:
        for cell in code:  # A finished progress bar leaves an empty output.
            cell.outputs = [out for out in cell.outputs if any(out.get("data", {"": True}).values())]
    return ""


def save(path: Path, text: str) -> None:
    """Replaces the file with all of the text, or leaves it as it was."""
    draft = path.with_name(f".uintlab-draft-{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise OSError(f"{path} cannot be written: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def run(path: Path, job: dict[str, Any], values: dict[str, str]) -> bool:
    start = time.monotonic()
    notebook = nbformat.read(path, as_version=4)
    if values:
        inject(path, notebook, values)
    failure = execute(path, notebook)
    target = Path(job["out"], path.name)
    save(target, nbformat.writes(notebook) + "\n")
    if job["html"]:
        from nbconvert import HTMLExporter  # It takes a second to import.

        page, _ = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": path.stem}})
        save(target.with_suffix(".html"), page)
    print(f"{path}: {failure or f'ran in {time.monotonic() - start:.1f} s, saved as {target}'}", flush=True)
    return not failure


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    job = json.load(sys.stdin)
    try:
        values = parameters(job)
    except (TypeError, ValueError, yaml.YAMLError) as error:
        print(f"parameters: {error}")
        return 1
    status = 0
    for name in job["notebooks"]:
        try:
            status |= not run(Path(name), job, values)
        except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
            print(f"{name}: {str(error).splitlines()[0]}", flush=True)
            status = 1
        except KeyboardInterrupt:
            return 1
    return status


if __name__ == "__main__":
    sys.exit(main())
