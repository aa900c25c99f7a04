"""Carries a request to the upstream, and its reply back."""
