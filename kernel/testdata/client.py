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
sliders: dict[str, str] = {}  # the comm of each, by its name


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
            if kind == "comm_open" and "description" in content["data"]["state"]:
                sliders[content["data"]["state"]["description"]] = content["comm_id"]
            return
        if request.get("InterruptAt") and request["InterruptAt"] in json.dumps(content) and not interrupted:
            start, interrupted = time.monotonic(), True
            manager.interrupt_kernel()

    reply = client.execute_interactive(
        request["Code"],
        output_hook=note,
        allow_stdin=bool(request["Input"]),
        user_expressions=request["Expressions"],
        stdin_hook=lambda _: client.input(request["Input"]),
        timeout=PATIENCE,
    )
    return {**reply["content"], **answer, "seconds": time.monotonic() - start}


def queue(request: dict[str, Any]) -> dict[str, Any]:
    """Sends cells without waiting, as "Run All" does, and returns their statuses."""
    sent = [client.execute(code) for code in request["Code"].split("\n")]
    return {"text": " ".join(client.get_shell_msg(timeout=PATIENCE)["content"]["status"] for _ in sent)}


def assist(request: dict[str, Any]) -> dict[str, Any]:
    start = time.monotonic()
    ask = client.complete if request["Do"] == "complete" else client.inspect
    content = ask(request["Code"].replace("‸", ""), request["Code"].index("‸"), reply=True, timeout=PATIENCE)["content"]
    return {**content, "text": content.get("data", {}).get("text/plain"), "seconds": time.monotonic() - start}


def open_comm(request: dict[str, Any]) -> dict[str, Any]:
    """Opens a comm to a target, and returns the kind of the first message about it."""
    content = {"comm_id": "mine", "target_name": request["Code"], "data": {}, "kernel_id": ""}  # GoNB wants the last.
    client.shell_channel.send(client.session.msg("comm_open", content))
    while (message := client.get_iopub_msg(timeout=PATIENCE))["content"].get("comm_id") != "mine":
        pass
    return {"text": message["msg_type"]}


def move(request: dict[str, Any]) -> dict[str, Any]:
    """Moves the newest slider that has the name in Code to the position in Input, and waits for its card."""
    data = {"method": "update", "state": {"value": int(request["Input"])}}
    start = time.monotonic()
    client.shell_channel.send(client.session.msg("comm_msg", {"comm_id": sliders[request["Code"]], "data": data}))
    while (message := client.get_iopub_msg(timeout=PATIENCE))["msg_type"] != "update_display_data":
        pass
    card = message["content"]["data"]
    return {"text": card["text/plain"], "html": card["text/html"], "seconds": time.monotonic() - start}


def kill(_: dict[str, Any]) -> dict[str, Any]:
    os.kill(manager.provisioner.pid, signal.SIGKILL)  # type: ignore[union-attr]
    return {}


def restart(_: dict[str, Any]) -> dict[str, Any]:
    manager.restart_kernel()
    client.wait_for_ready(timeout=PATIENCE)
    return {}


ACTIONS = {"complete": assist, "inspect": assist} | {f.__name__: f for f in (execute, queue, open_comm, move, kill, restart)}
try:
    for line in sys.stdin:
        order = json.loads(line)
        print(json.dumps(ACTIONS[order["Do"]](order)), flush=True)
finally:
    client.stop_channels()
    manager.shutdown_kernel()
