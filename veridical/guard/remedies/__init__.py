"""What is asked again, and which new answer counts as a correction."""
