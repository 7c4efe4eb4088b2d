"""Use cases, views and background duties. Knows no sockets."""
