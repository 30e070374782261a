"""The HTML report, as a browser shows it."""

import json
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest

from derivations import check
from derivations.output.check.page import to_page

LECTURE = Path(__file__).resolve().parents[3] / "docs" / "examples" / "lecture.tex"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# The page forbids scripts, so this one looks at it from outside.
OBSERVER = """<iframe src="report.html" style="width: 1200px; height: 900px" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const box = selector => page.querySelector(selector).getBoundingClientRect();
  const shown = () => all('.step').filter(step => step.offsetHeight).length;
  const [top, bottom] = [...page.querySelector('.refuted mfrac').children].map(part => part.getBoundingClientRect());
  const [maths, example] = [box('.step.refuted .maths'), box('.counterexample')];
  const seen = {
    steps: shown(),
    unrendered: all('.maths code').length,
    stacked: top.bottom <= bottom.top,
    beside: example.left >= maths.right && example.top < box('.step.refuted').bottom,
    colours: new Set(all('.step .badge').map(badge => getComputedStyle(badge).color)).size,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    fetched: this.contentWindow.performance.getEntriesByType('resource').length,
  };
  page.getElementById('show-proved').click();
  page.getElementById('show-given').click();
  seen.filtered = shown();
  document.body.textContent = JSON.stringify(seen);
"></iframe>"""


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_a_browser_shows_each_step_with_the_counterexample_beside_it(tmp_path):
    report = check(LECTURE)
    (tmp_path / "report.html").write_text(to_page(report), encoding="utf-8")
    (tmp_path / "observer.html").write_text(OBSERVER)
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--allow-file-access-from-files"]
    command = [CHROMIUM, *options, f"--user-data-dir={tmp_path}/profile", "--dump-dom", tmp_path / "observer.html"]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1])) == {
        "steps": len(report.steps),
        "unrendered": 0,
        "stacked": True,
        "beside": True,
        "colours": 3,
        "overflows": False,
        "fetched": 0,
        "filtered": 1,
    }


def test_the_authors_text_stays_text(tmp_path):
    notes = tmp_path / "<img>.tex"
    notes.write_text(r"\section{<img>} $\sum x_i = \text{<img src=x>}$ $\sum x_i = \operatorname{<img>} \wibble$")
    page = to_page(check(notes))
    assert "&lt;img" in page
    assert "<img" not in page
