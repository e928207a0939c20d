"""From a class's files to its grades. docs/marking.md states the rules.

`collecting` finds the hand-ins, and `platforms` who submitted each. `students` counts each student once, `replay` runs
their experiments again, and `marked` holds the outcome. `points` weighs it by the `rubric`, with the lecturer's marks
from the `sheet`. `flags` says what deserves a look, and `tables` writes the CSV files.
"""
