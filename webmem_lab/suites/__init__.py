"""Tasks, and the sites that they run on."""
