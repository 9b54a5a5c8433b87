"""The workbench: a project's folder as pages in the browser. A module in `steps/` for each step of the work."""
