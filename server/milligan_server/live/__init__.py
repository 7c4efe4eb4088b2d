"""Connections in rooms: requests in order, the path of a move, and fan-out. Knows no sockets."""
