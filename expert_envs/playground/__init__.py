"""The page behind `expert-envs play`.

`Choices` holds all that a visitor has chosen, and `address` keeps it in the browser's address.
`game`, `contest`, `attack` and `duel` work out the numbers. `panels` and `charts` show them, and
`page` wires them to the `controls` with marimo.
"""
