"""Tests of whether images reach the model."""
