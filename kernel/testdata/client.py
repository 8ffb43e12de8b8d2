"""Drives one kernel through jupyter_client: a JSON request on each line, and a JSON answer to each."""

import json
import os
import signal
import sys
import time
from typing import Any

from jupyter_client.manager import start_new_kernel

PATIENCE = 120
manager, client = start_new_kernel(kernel_name="uintlab", startup_timeout=PATIENCE)


def execute(request: dict[str, Any]) -> dict[str, Any]:
    """Runs a cell, and interrupts it once an output contains the text of InterruptAt."""
    answer: dict[str, Any] = {"stdout": "", "stderr": "", "displays": []}
    start, interrupted = time.monotonic(), False

    def note(message: dict[str, Any]) -> None:
        nonlocal start, interrupted
        kind, content = message["msg_type"], message["content"]
        if kind == "stream":
            answer[content["name"]] += content["text"]
        elif kind == "execute_result":
            answer["text"], answer["html"] = content["data"]["text/plain"], content["data"].get("text/html")
        elif kind in ("display_data", "update_display_data"):
            answer["displays"].append(content["data"].get("text/html", ""))
        else:
            return
        if request.get("InterruptAt") and request["InterruptAt"] in json.dumps(content) and not interrupted:
            start, interrupted = time.monotonic(), True
            manager.interrupt_kernel()

    reply = client.execute_interactive(
        request["Code"],
        output_hook=note,
        allow_stdin=True,
        stdin_hook=lambda _: client.input(request["Input"]),
        timeout=PATIENCE,
    )
    return {**reply["content"], **answer, "seconds": time.monotonic() - start}


def queue(request: dict[str, Any]) -> dict[str, Any]:
    """Sends cells without waiting, as "Run All" does, and returns their statuses."""
    sent = [client.execute(code) for code in request["Code"].split("\n")]
    return {"text": " ".join(client.get_shell_msg(timeout=PATIENCE)["content"]["status"] for _ in sent)}


def assist(request: dict[str, Any]) -> dict[str, Any]:
    ask = client.complete if request["Do"] == "complete" else client.inspect
    content = ask(request["Code"].replace("‸", ""), request["Code"].index("‸"), reply=True, timeout=PATIENCE)["content"]
    return {**content, "text": content.get("data", {}).get("text/plain")}


def kill(_: dict[str, Any]) -> dict[str, Any]:
    os.kill(manager.provisioner.pid, signal.SIGKILL)  # type: ignore[union-attr]
    return {}


def restart(_: dict[str, Any]) -> dict[str, Any]:
    manager.restart_kernel()
    client.wait_for_ready(timeout=PATIENCE)
    return {}


ACTIONS = {"execute": execute, "queue": queue, "complete": assist, "inspect": assist, "kill": kill, "restart": restart}
try:
    for line in sys.stdin:
        order = json.loads(line)
        print(json.dumps(ACTIONS[order["Do"]](order)), flush=True)
finally:
    client.stop_channels()
    manager.shutdown_kernel()
