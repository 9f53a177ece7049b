"""LAB_SLOW, which gives an old laptop or an emulator more time for everything."""

import math
import os
import re

from lab.core.errors import BadInput

SLOWEST = 100


def slowness() -> float:
    given = os.environ.get("LAB_SLOW", "").strip() or "1"
    if not (re.fullmatch(r"\d+(\.\d+)?", given, re.ASCII) and 1 <= float(given) <= SLOWEST):
        raise BadInput("cli.bad_slowness", value=given, most=SLOWEST)
    return float(given)


def stretched(seconds: float) -> int:
    """A deadline on this machine. Call it where the wait is, so that it is applied once."""
    return math.ceil(seconds * slowness())
