"""The loop that passes, re-queries or rejects, and the wire formats around it."""
