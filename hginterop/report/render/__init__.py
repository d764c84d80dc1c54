"""A report in each kind of output."""
