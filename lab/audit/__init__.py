"""The drift audit, of the stand or of the user's own servers."""
