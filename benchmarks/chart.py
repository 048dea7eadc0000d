"""Renders speed ratios as an SVG bar chart."""

import math
from html import escape

WIDTH, ROW_HEIGHT, TOP, BOTTOM = 720, 30, 34, 28
LEFT, RIGHT = 330, 660
# Mid-tone colors on a transparent background are legible on both light and dark pages.
TEXT, FASTER, SLOWER = "#737c87", "#2f81f7", "#d1732a"


def render_chart(bars: list[tuple[str, str, float]]) -> str:
    """Each bar is a label, a peer and how many times faster we are. Bars grow from 1x, on a log scale."""
    ratios = [ratio for *_, ratio in bars]
    low, high = min(1, *ratios), max(2, *ratios)
    bottom = TOP + ROW_HEIGHT * len(bars)

    def compute_x(ratio: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * math.log(ratio / low) / math.log(high / low), 1)

    title = "Times faster than the peer, on the Linux kernel"
    parts = [f"<title>{title}</title>", _render_text(0, 16, title, 'font-weight="600"')]
    for tick in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200):
        if low <= tick <= high:
            opacity = 0.9 if tick == 1 else 0.2
            parts.append(f'<path d="M{compute_x(tick)} {TOP}V{bottom}" stroke="{TEXT}" opacity="{opacity}"/>')
            parts.append(
                _render_text(
                    compute_x(tick), bottom + 17, f"{tick:g}×", 'text-anchor="middle" font-size="12"'
                )
            )
    for row, (label, peer, ratio) in enumerate(bars):
        y = TOP + ROW_HEIGHT * row + 6
        start, end = sorted([compute_x(1), compute_x(ratio)])
        populate = f'fill="{FASTER if ratio >= 1 else SLOWER}"'
        value = f"{ratio:.0f}×" if ratio >= 10 else f"{ratio:.1f}×"
        parts += [
            _render_text(0, y + 14, label),
            _render_text(LEFT - 12, y + 14, f"vs {peer}", 'text-anchor="end" font-size="12"'),
            f'<rect x="{start}" y="{y}" width="{end - start:.1f}" height="18" rx="2" {populate}/>',
            _render_text(end + 6, y + 14, value, f'font-weight="600" {populate}'),
        ]
    size = f'width="{WIDTH}" height="{bottom + BOTTOM}" viewBox="0 0 {WIDTH} {bottom + BOTTOM}"'
    style = f'font-family="system-ui, sans-serif" font-size="14" fill="{TEXT}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>', *parts, "</svg>\n"]
    )


def _render_text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{escape(text)}</text>'
