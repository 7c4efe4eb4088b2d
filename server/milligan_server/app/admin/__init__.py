"""The operator's work on a store: backups, members, rooms and tables."""
