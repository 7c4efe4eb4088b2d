"""Redis for the kernel, and the tools with which features keep their own data there."""
