"""The settings that describe a link, for lessons and the command line alike."""
