"""Style sheets, scripts and fonts."""
