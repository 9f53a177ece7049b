"""Draws the drift and its repair in a real `lab converge`: python tools/picture.py OUT.svg"""

import io
import os
import subprocess
import sys
import tempfile

import pexpect
from rich.console import Console
from rich.text import Text

# rich's own template loads a font from the network.
TEMPLATE = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">
<style>
.{unique_id}-matrix {{ font-family: monospace; font-size: {char_height}px; }}
.{unique_id}-title {{ font-family: sans-serif; font-size: 18px; font-weight: bold; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""

with tempfile.TemporaryDirectory(dir="/tmp") as state:
    env = os.environ | {"LAB_STATE_DIR": state, "LAB_STAND": "picture", "LAB_LANG": "en"}
    env |= {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": ""}
    try:
        # The spinner goes to stderr, and would leave its frames in the picture.
        argv = ["-c", '"$0" -m lab converge 2>/dev/null', sys.executable]
        run = pexpect.spawn("sh", argv, env=env, encoding="utf-8", timeout=300)
        screen = run.read().splitlines()
        run.close()
    finally:
        subprocess.run([sys.executable, "-m", "lab", "clean"], env=env, check=True, timeout=120)
if run.exitstatus:
    sys.exit("lab converge did not go as expected, so the picture stays as it is.")

console = Console(record=True, width=80, file=io.StringIO())
first = next(number for number, line in enumerate(screen) if "[4/6]" in line)
for line in screen[first:-5]:
    console.print(Text.from_ansi(line))
console.save_svg(sys.argv[1], title="lab converge", code_format=TEMPLATE, unique_id="lab")
