"""`lab learn`: a course, a student's progress in it, and the screen that grades at each save."""
