"""A folder as a project: what the workbench shows of it, and each change that it makes there."""
