"""Draws the first table of docs/performance.md, so that each figure is written once: `python -m benchmarks.chart`."""

from html import escape
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
_LEFT, _BAR, _ROW = 330, 280, 50
_STYLE = "text{font:13px system-ui,sans-serif;fill:#1b2430}.ours{fill:#0f766e}.peer{fill:#aab3bf}"


def draw(page: str) -> str:
    table = page[page.index("\n|") :].strip().partition("\n\n")[0].splitlines()[2:]
    rows = [
        [cell.strip().replace("`", "") for cell in line.strip("|").replace("\\|", "and").split("|")] for line in table
    ]
    parts = ['<text x="16" y="26" font-weight="600">CPU seconds for the whole run. Shorter is better.</text>']
    for number, (job, peer, ours, theirs, *_) in enumerate(rows):
        top, longest = 44 + number * _ROW, max(float(ours), float(theirs))
        parts.append(f'<text x="16" y="{top + 23}">{escape(job)}</text>')
        for y, kind, name, seconds in ((top, "ours", "bytesaw", ours), (top + 19, "peer", peer, theirs)):
            width = round(_BAR * float(seconds) / longest)
            parts.append(f'<rect class="{kind}" x="{_LEFT}" y="{y}" width="{width}" height="16" rx="2"/>')
            parts.append(f'<text x="{_LEFT + width + 8}" y="{y + 13}">{seconds} {escape(name)}</text>')
    size = f'width="760" height="{48 + len(rows) * _ROW}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><style>{_STYLE}</style><rect {size} rx="8" fill="#fff"/>'
    return "\n".join([head, *parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "images/performance.svg").write_text(draw((DOCS / "performance.md").read_text()))
