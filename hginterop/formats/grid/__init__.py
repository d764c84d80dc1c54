"""The one parser of grids. Text, CSV, spreadsheets and frames become a `Grid`, and `parse.read_grid` reads it."""
