"""From the text of a lesson or a course file to what it describes."""
