"""The memory protocol and the methods built on it."""
