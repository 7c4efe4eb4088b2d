"""The pages outside a room."""
