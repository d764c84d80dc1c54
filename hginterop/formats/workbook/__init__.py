"""What we store in a workbook: the summary sheet, its record, and the tables that we build."""
