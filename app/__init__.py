"""The Panel app. Internal: only `lrbm.__all__` and the command line are public."""
