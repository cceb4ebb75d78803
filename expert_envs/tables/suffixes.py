"""The formats that `write_table` takes. Commands check a path against them before they start."""

TABLE_SUFFIXES = (".csv", ".json", ".xlsx")
