"""Results as files: Word, HTML, Markdown, LaTeX, and a script for R."""
