"""Chat models, encoders, and the mind that gives them to every role."""
