"""The formats that write a whole report. Each imports its renderer only when it writes."""
