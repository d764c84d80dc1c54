"""Each option, declared once, with how it is typed and how a message names it. Nothing here is slow to import."""
