"""The one reader of users' tables: CSV and Excel, as people really save them."""

from lithoscope.tables.headers import Columns, read_table
from lithoscope.tables.record import METRES_IN, UNITS, Record

__all__ = ["METRES_IN", "UNITS", "Columns", "Record", "read_table"]
