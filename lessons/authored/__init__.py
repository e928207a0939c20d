"""What a lecturer's folder adds beside its lessons: pictures, data and Python."""
