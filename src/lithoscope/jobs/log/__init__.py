"""The job that logs core: what it reads, keeps and writes."""
