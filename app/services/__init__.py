"""Application logic between the routes and the database: accounts, practice, assignments and reports."""
