"""The loop, the policies, the observers and the judge."""
