"""Numbers that the command line needs before anything heavy is imported."""

DEFAULT_STAND = "lab901"
DEFAULT_NODES = 3
MAX_NODES = 100
PLAY_SECONDS = 180
PROBE_SECONDS = 10
