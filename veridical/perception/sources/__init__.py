"""Each source turns pixels into one sort of fact."""
