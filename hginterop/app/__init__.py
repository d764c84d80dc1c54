"""The local page: a thin layer over the same analysis and reports as the command line."""
