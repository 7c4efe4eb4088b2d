"""Settings, wiring, signals, the private Redis and the command line."""
