"""Fits the linear models that read a request for a transcript, and remarks in one."""
