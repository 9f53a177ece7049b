"""Drawing that several features share. Nothing in here prints or measures."""
