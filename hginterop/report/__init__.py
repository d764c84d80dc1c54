"""Results as workbooks, terminal tables, JSON, pages and charts."""
