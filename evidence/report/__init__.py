"""Results as people read them: text, documents and figures."""
