"""Persistence: tables, queries and migrations."""

from . import lti_tables as lti_tables  # registers its tables in `tables.metadata`
from . import model_tables as model_tables
