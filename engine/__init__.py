"""Models, samplers and training. Internal: only `lrbm.__all__` and the command line are public."""
