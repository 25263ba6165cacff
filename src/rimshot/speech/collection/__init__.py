"""The folder that `listen -o` fills: a collection that grows from run to run."""
