"""Executes notebooks for `uintlab run`. The job comes as JSON on standard input."""

import json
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
from parameters import Value, assignment, read_parameters


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def inject(path: Path, client: NotebookClient, values: dict[str, Value]) -> None:
    """Adds a cell that sets the values, after the cell tagged "parameters". It is written once the defaults have their types."""
    cells = [cell for cell in client.nb.cells if not tagged(cell, "injected-parameters")]
    after = next((i + 1 for i, cell in enumerate(cells) if tagged(cell, "parameters")), 0)
    injected = nbformat.v4.new_code_cell("// Parameters", metadata={"tags": ["injected-parameters"]})
    if client.nb.nbformat_minor < 5:
        del injected["id"]
    client.nb.cells = [*cells[:after], injected, *cells[after:]]

    async def write(cell: NotebookNode, cell_index: int) -> None:
        if cell_index != after:
            return
        kernel: Any = client.kc
        for name, value in values.items():
            reply = await kernel.inspect(name, reply=True)
            declared = re.match(rf"var {name} (.+)", reply["content"]["data"].get("text/plain", ""))
            if not declared:
                print(f'{path}: no cell tagged "parameters" declares the variable {name}', flush=True)
            cell.source += "\n" + assignment(name, value, declared[1] if declared else None)

    client.on_cell_start = write


def execute(path: Path, notebook: NotebookNode, values: dict[str, Value]) -> str:
    """Runs the cells up to the first that fails, and returns its message."""
    notebook.metadata["kernelspec"] = {"name": "uintlab", "display_name": "UINT Lab (Go)", "language": "go"}
    client = NotebookClient(
        notebook,
        kernel_name="uintlab",
        timeout=None,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    )
    if values:
        inject(path, client, values)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        cell.outputs, cell.execution_count = [], None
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


def run(path: Path, job: dict[str, Any], values: dict[str, Value]) -> bool:
    start = time.monotonic()
    notebook = nbformat.read(path, as_version=4)
    failure = execute(path, notebook, values)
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
        values = read_parameters(job)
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
