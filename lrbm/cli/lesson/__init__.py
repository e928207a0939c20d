"""One module for each action of `lrbm lesson`, with its help as the docstring, `add_arguments` and `run`."""
