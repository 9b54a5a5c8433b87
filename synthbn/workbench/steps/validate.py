"""Validate."""

from flask import render_template

from synthbn.workbench.pages import step_pages

pages = step_pages("validate")


@pages.get("")
def page() -> str:
    return render_template("layout.html")
