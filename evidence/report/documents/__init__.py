"""Reports as files: HTML, Markdown and LaTeX."""
