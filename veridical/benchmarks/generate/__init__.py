"""Seeded pictures with known answers. Each function draws its choices from the `Random` given."""
