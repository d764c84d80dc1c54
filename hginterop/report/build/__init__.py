"""Each result as sections, tables and charts."""
