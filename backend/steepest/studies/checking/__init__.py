"""Holds a user's log against the run they meant, and finds the bug that reproduces it.

`text`, `fields` and `sheets` turn the log into columns, with `digits` for their precision. `layouts`
and `frames` list the ways to read them. `loops` runs right and faulty loops, `tolerance` says how
far rounding may move them, and `matching` compares. `faults`, `rates` and `one_row` propose causes,
`inquiry` decides, and `report` and `sentences` write the reply.
"""
