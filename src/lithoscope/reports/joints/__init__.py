"""What `segment` writes: tables, GeoJSON and a page."""
