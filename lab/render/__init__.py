"""Results as lines of text and as JSON. Nothing in here prints or measures."""
