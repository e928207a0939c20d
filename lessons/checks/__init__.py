"""What `lrbm lesson check` tries. checking.py runs the rest."""
