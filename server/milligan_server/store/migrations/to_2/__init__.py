"""From format 1 (0.1.0 and 0.2.0) to format 2, where a name or a ban is stored once."""
