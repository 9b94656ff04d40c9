"""Running studies, storing them, and importing the runs of other tools."""
