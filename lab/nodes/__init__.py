"""The stand: containers, their image, and the local files that reach them."""
