watts-lost-in-the-loop: lost when the loop ends
facts-hard-coded: differs on every node
