"""The paper's experiments. Each is a module with a `TITLE`, an `experiment(folder)` and a `report(facts)`."""
