"""Telling an edge from luck."""
