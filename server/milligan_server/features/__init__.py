"""One folder for each feature. Others may import only what its `__init__` names."""
