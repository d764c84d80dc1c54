"""Plain values that know no file format: tableaux, weights, scores and reports."""
