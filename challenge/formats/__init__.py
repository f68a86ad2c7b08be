"""Reading and writing files, tables, JSON and times, with errors that name the place."""
