"""Sockets, limits and HTTP routes."""
