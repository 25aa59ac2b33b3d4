"""Drag latency in headless Chromium: from a pointer event to the painted picture that answers it.

    python benchmarks/explorer.py ["TOPIC?family=gamma" ...]

Every point that can be dragged goes once round a small circle. With none, the first slider is dragged.
"""

import math
import re
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright
from timing import DUALLYFLAT

from duallyflat.diagrams.core.catalog import entries

MOVES, RADIUS = 16, 12
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--no-first-run"]
# A timer that is set in an animation frame fires once that frame has been drawn.
STOPWATCH = """() => {
  window.taken = new Promise((done) => addEventListener("pointermove", ({ timeStamp }) => {
    const stop = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    new MutationObserver((_, observer) => (observer.disconnect(), stop()))
      .observe(document.getElementById("stage"), { attributeFilter: ["data-pictures"] });
    setTimeout(done, 10000, null);
  }, { once: true, capture: true }));
}"""


def latencies(page: Page, address: str) -> list[float]:
    def load() -> None:
        page.goto("about:blank")
        page.goto(address)
        page.wait_for_selector("main[aria-busy=false]", timeout=120_000)

    load()
    times, grips = [], page.locator(".handle:visible")
    sliding = not grips.count()
    for index in range(max(1, grips.count())):
        if index:
            load()
        box = (page.locator("[type=range]") if sliding else grips).nth(index).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        for move in range(1, MOVES + 1):
            turn = 2 * math.pi * move / MOVES
            across, up = (
                (5 * move, 0) if sliding else (RADIUS * math.sin(turn), RADIUS * (1 - math.cos(turn)))
            )
            page.evaluate(STOPWATCH)
            page.mouse.move(x + across, y - up)
            times.append(page.evaluate("taken") or math.inf)
            page.wait_for_selector("#stage[aria-busy=false]")
        page.mouse.up()
    return times


def main() -> None:
    command = [*DUALLYFLAT, "explore", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            page = browser.new_page(viewport={"width": 1360, "height": 860})
            print("| Topic | Moves | Median, ms | 90th percentile, ms |\n|---|---|---|---|")
            for place in sys.argv[1:] or entries():
                times = sorted(latencies(page, f"{address}#{place}"))
                median, tail = statistics.median(times), times[len(times) * 9 // 10]
                print(f"| `{place}` | {len(times)} | {median:.0f} | {tail:.0f} |", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
