"""Network: the drawing, the method, and the versions."""

from synthbn.workbench.pages import step_pages
from synthbn.workbench.steps.network import canvas, method, versions

pages = step_pages("network")

pages.get("")(canvas.page)
for view in (method.method, versions.versions):
    pages.get(f"/{view.__name__}")(view)
for action in (*canvas.ACTIONS, *method.ACTIONS, *versions.ACTIONS):
    pages.post(f"/{action.__name__.replace('_', '-')}")(action)
