"""Reading and writing tables and reported statistics."""
