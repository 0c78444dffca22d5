"""Draws the output of `tmux capture-pane -e -p -N` as SVG: the README's picture of prof-view."""
import html
import itertools
import re
import sys
import unicodedata

WIDTH, HEIGHT, INK, PAPER = 8.4, 18, "#d8d8d8", "#1c1c1c"
Style = tuple[str, str, bool, bool, bool]  # ink, paper, bold, dim, underlined


def colour(number: int) -> str:
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    levels = ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6)
    return "#" + "".join(f"{level and 55 + 40 * level:02x}" for level in levels)


def apply(state: dict[int, int], codes: list[int]) -> None:
    while codes:
        code = codes.pop(0)
        if code in (38, 48):
            state[code], codes = codes[1], codes[2:]
        elif code:
            for ended in {22: (1, 2), 24: (4,), 27: (7,), 39: (38,), 49: (48,)}.get(code, ()):
                state.pop(ended, None)
            state[code] = 1
        else:
            state.clear()


def style_of(state: dict[int, int]) -> Style:
    ink = colour(state[38]) if 38 in state else INK
    paper = colour(state[48]) if 48 in state else PAPER
    return *((paper, ink) if 7 in state else (ink, paper)), 1 in state, 2 in state, 4 in state


def main() -> None:
    state: dict[int, int] = {}
    shapes, columns, lines = [], 0, sys.stdin.read().splitlines()
    for y, line in enumerate(lines):
        cells, x = [], 0
        for codes, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if character:
                cells.append((style_of(state), x, character))
                x += 1 + (unicodedata.east_asian_width(character) in "WF")
            else:
                apply(state, [int(code or 0) for code in codes.split(";")])
        columns = max(columns, x)
        for (ink, paper, bold, dim, underlined), group in itertools.groupby(cells, lambda cell: cell[0]):
            run = list(group)
            if paper != PAPER:
                shapes.append(f'<rect x="{run[0][1] * WIDTH:.1f}" y="{y * HEIGHT}" height="{HEIGHT}" '
                              f'width="{(run[-1][1] + 1 - run[0][1]) * WIDTH + 0.3:.1f}" fill="{paper}"/>')
            seen = [cell for cell in run if cell[2] != " "]
            looks = ' font-weight="bold"' * bold + ' opacity=".6"' * dim + ' text-decoration="underline"' * underlined
            if seen:
                shapes.append(f'<text x="{" ".join(f"{cell[1] * WIDTH:.0f}" for cell in seen)}" y="{y * HEIGHT + 14}" '
                              f'fill="{ink}"{looks}>{html.escape("".join(cell[2] for cell in seen))}</text>')
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{columns * WIDTH:.0f}" height="{len(lines) * HEIGHT}" '
          f'font-family="DejaVu Sans Mono,monospace" font-size="14">',
          f'<rect width="100%" height="100%" fill="{PAPER}"/>', *shapes, "</svg>", sep="\n")


main()
