#!/usr/bin/python3
"""flame-frames.py SVG: each frame as row|start|width|name|figures, in percent of the picture."""
import sys
import xml.etree.ElementTree as tree

SVG = "{http://www.w3.org/2000/svg}"
root = tree.parse(sys.argv[1]).getroot()
frames = root.findall(f"{SVG}g[@class='lane']/{SVG}g")
rows = sorted({float(frame[1].get("y")) for frame in frames})
row_of = {y: row for row, y in enumerate(rows)}
for frame in frames:
    name, figures = frame[0].text.split("\n")
    start, width = (round(100 * float(frame.get(key)), 2) for key in ("data-x", "data-w"))
    print(row_of[float(frame[1].get("y"))], f"{start:g}", f"{width:g}", name, figures, sep="|")
