"""Uses JupyterLab in headless Chromium. Its arguments are Lab's address and a folder for screenshots."""

import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

address, pictures = sys.argv[1], Path(sys.argv[2])
root, token = address.partition("/lab?")[0], address.rpartition("token=")[2]
expect.set_options(timeout=90_000)

NOTEBOOK = "Untitled.ipynb"
AURORA = "m := models.Aurora()\nx := m.Sample(0)\n"
EXPLORE = 'viz.Explore(m, x, "send_ratio_10", "latency_inflation_10")'


def new_notebook(page: Page, url: str) -> None:
    page.goto(url)
    page.locator('.jp-LauncherCard[data-category="Notebook"]', has_text="UINT Lab").click()
    expect(page.locator("#jp-main-statusbar")).to_contain_text("UINT Lab (Go) | Idle")


def run(page: Page, code: str) -> Locator:
    """Runs the last cell, and returns its output."""
    cells = page.locator(".jp-Notebook .jp-CodeCell")
    cell = cells.nth(cells.count() - 1)
    cell.locator(".cm-content").fill(code)
    page.keyboard.press("Shift+Enter")
    return cell.locator(".jp-OutputArea")


def press(output: Locator, slider: str, key: str, then: str) -> None:
    """Moves a slider with the keyboard, and waits for a card that matches a pattern."""
    output.locator(".widget-slider", has_text=slider).get_by_role("slider").press(key)
    expect(output.locator(".widget-html")).to_contain_text(re.compile(then, re.DOTALL))


def save(page: Page, first: bool = False) -> None:
    with page.expect_response(lambda response: response.request.method == "PUT" and NOTEBOOK in response.url):
        page.locator('[data-command="docmanager:save"]').click()
        if first:  # Lab offers to rename it.
            page.locator(".jp-Dialog .jp-mod-accept").click()


def explore(page: Page, other: Page) -> Locator:
    output = run(page, EXPLORE)
    press(output, "ε", "ArrowRight", r"holds.*ε\s*0\.01125")
    press(output, "ε", "ArrowUp", r"ε\s*0\.0125")
    expect(output.locator("img:visible")).to_have_count(1)
    expect(run(page, "6 * 7")).to_contain_text("42")

    new_notebook(other, root + "/lab/workspaces/other?reset")
    press(run(other, AURORA + EXPLORE), "ε", "Home", r"ε\s*0\s*send")
    other.locator(".jp-Notebook .cm-content").first.press("Shift+Enter")  # That frees its first explorer.
    expect(run(other, '!echo "panels:" $(ls "$TMPDIR/.." | grep -c panel-)')).to_contain_text("panels: 1")
    press(output, "ε", "End", r"violated.*ε\s*0\.25")
    output.scroll_into_view_if_needed()
    page.screenshot(path=pictures / "explorer.png")

    save(page, first=True)
    other.route(re.compile("^https://"), lambda route: route.abort())  # An export must show its card with no network.
    other.goto(f"{root}/nbconvert/html/{NOTEBOOK}?token={token}")
    expect(other.locator('[class^="uintlab-"]')).to_contain_text(re.compile(r"violated.*ε\s*0\.25", re.DOTALL))
    expect(other.locator('[class^="uintlab-"] img')).to_be_visible()
    other.screenshot(path=pictures / "exported.png", full_page=True)
    return output


def use(page: Page, other: Page) -> None:
    new_notebook(page, address)
    picture = run(page, AURORA + 'uint.Verify(m, uint.Formula("send_ratio > 2", "rate > 0"))').locator("img")
    expect(picture).to_be_visible()
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    page.screenshot(path=pictures / "verdict.png")

    explorer = explore(page, other)
    page.goto(f"{root}/lab/tree/{NOTEBOOK}")
    press(explorer, "ε", "ArrowLeft", r"ε\s*0\.24875")
    page.screenshot(path=pictures / "reloaded.png")

    expect(run(page, "y := m.Sample(1)\nuint.Radius(m, z)")).to_contain_text("undefined: z")
    slow = run(page, "uint.Radius(m, x, uint.Using(uint.Z3), uint.Tolerance(12))")
    expect(slow.locator("progress")).to_be_visible()
    page.screenshot(path=pictures / "progress.png")
    press(explorer, "send_ratio_10", "End", r"send_ratio_10\s*6\s*latency")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Busy")
    page.locator('[data-command="notebook:interrupt-kernel"]').click()
    expect(slow).to_contain_text("Interrupted")
    page.screenshot(path=pictures / "interrupted.png")

    save(page)
    page.locator('[data-command="notebook:restart-kernel"]').click()
    page.locator(".jp-Dialog .jp-mod-accept").click()
    page.goto(f"{root}/lab/tree/{NOTEBOOK}")
    expect(explorer.locator(".widget-html")).to_contain_text(re.compile(r"ε\s*0\.24875"))
    page.screenshot(path=pictures / "reopened.png")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    context = browser.new_context(viewport={"width": 1400, "height": 1750})
    context.set_default_timeout(90_000)
    tab = context.new_page()
    tab.on("dialog", lambda dialog: dialog.accept())
    try:
        use(tab, context.new_page())
    finally:
        tab.screenshot(path=pictures / "last.png")
