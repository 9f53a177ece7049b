#!/usr/bin/env python3
"""The lesson's name for `lab audit`. Takes the same options; exits 1 when it finds drift."""

import os
import shutil
import sys

INSTALLED = "@SCRIPTS@"

lab = shutil.which("cm-lab") or shutil.which("cm-lab", path=INSTALLED)
if not lab:
    print(
        "cm-lab is not installed / cm-lab не установлен: pipx install PATH-OR-URL", file=sys.stderr
    )
    sys.exit(3)
os.execv(lab, [lab, "audit", *sys.argv[1:]])
