"""Network."""

from flask import render_template

from synthbn.workbench.pages import step_pages

pages = step_pages("network")


@pages.get("")
def page() -> str:
    return render_template("layout.html")
