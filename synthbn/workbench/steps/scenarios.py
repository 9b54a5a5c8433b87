"""Scenarios."""

from flask import render_template

from synthbn.workbench.pages import step_pages

pages = step_pages("scenarios")


@pages.get("")
def page() -> str:
    return render_template("layout.html")
