"""The scale scenario at several sizes, several times over."""
