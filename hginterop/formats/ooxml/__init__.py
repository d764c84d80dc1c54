"""Edits Excel workbooks in place. Only the XML that must change is touched, so nothing else in a file can be lost."""
