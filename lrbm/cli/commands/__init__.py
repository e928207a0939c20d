"""One module a subcommand. Its docstring is the help, and it imports what is heavy only in `run`."""
