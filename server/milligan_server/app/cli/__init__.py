"""The `milligan-server` command: its flags, and what each command runs."""
