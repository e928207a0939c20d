"""The live views of a bench, one a file."""
