"""The things that a step can do, one class each. None is told what is expected."""
