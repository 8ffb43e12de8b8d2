"""Uses JupyterLab in headless Chromium. Its arguments are Lab's address and a folder for screenshots."""

import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

address, pictures = sys.argv[1], Path(sys.argv[2])
expect.set_options(timeout=90_000)


def run(page: Page, code: str) -> None:
    page.locator(".jp-Notebook .jp-CodeCell .cm-content").last.fill(code)
    page.keyboard.press("Shift+Enter")


def explore(page: Page) -> None:
    page.goto(address)
    page.locator('.jp-LauncherCard[data-category="Notebook"]', has_text="UINT Lab").click()
    expect(page.locator("#jp-main-statusbar")).to_contain_text("UINT Lab (Go) | Idle")
    cells = page.locator(".jp-Notebook .jp-CodeCell")

    run(
        page,
        'm := uint.Must(models.Aurora())\nx := m.Sample(0)\nuint.Verify(m, uint.Formula("send_ratio > 2", "rate > 0"))',
    )
    picture = cells.nth(0).locator(".jp-OutputArea img")
    expect(picture).to_be_visible()
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    page.screenshot(path=pictures / "verdict.png")

    run(page, 'viz.Explore(m, x, "send_ratio_10", "latency_inflation_10")')
    output = cells.nth(1).locator(".jp-OutputArea")
    done = output.get_by_role("button", name="Done")
    expect(done).to_be_visible()
    expect(output).to_contain_text("holds")
    output.get_by_label("ε", exact=True).fill("200")
    expect(output).to_contain_text(re.compile(r"violated.*ε\s*0\.25", re.DOTALL))
    output.scroll_into_view_if_needed()
    page.screenshot(path=pictures / "explorer.png")
    before = output.locator("img").get_attribute("src") or ""
    output.get_by_label("send_ratio_10", exact=True).fill("100")
    expect(output).to_contain_text(re.compile(r"send_ratio_10\s*3\.1"))
    expect(output.locator("img")).not_to_have_attribute("src", before)
    output.get_by_label("ε", exact=True).fill("1")
    expect(output).to_contain_text("holds")
    done.click()
    expect(output.locator("input")).to_have_count(0)
    expect(output).to_contain_text("holds")

    run(page, "y := m.Sample(1)\nuint.Radius(m, z)")
    expect(cells.nth(2)).to_contain_text("undefined: z")
    run(page, "uint.Radius(m, x, uint.Using(uint.Z3), uint.Tolerance(12))")
    expect(cells.nth(3).locator("progress")).to_be_visible()
    page.screenshot(path=pictures / "progress.png")
    page.locator('[data-command="notebook:interrupt-kernel"]').click()
    expect(cells.nth(3)).to_contain_text("Interrupted")
    page.screenshot(path=pictures / "interrupted.png")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(viewport={"width": 1400, "height": 1350})
    tab.set_default_timeout(90_000)
    try:
        explore(tab)
    finally:
        tab.screenshot(path=pictures / "last.png")
