"""Results become pages, PDFs and text. Nothing here computes a metric."""
