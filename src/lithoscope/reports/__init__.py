"""Results as tables, pages and exchange files."""
