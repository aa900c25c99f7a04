"""Whether a picture shows anything, and how well."""
