"""Share: the report, the calculator and the network, as files."""

from io import BytesIO

from flask import abort, render_template, request, send_file
from werkzeug import Response

from synthbn.api.project import sharing
from synthbn.workbench.bench import bench
from synthbn.workbench.pages import back, command, model, step_pages

pages = step_pages("share")

FORMATS = {
    "bif": ("BIF", "pyAgrum, pgmpy and bnlearn"),
    "cmpx": ("CMPX", "AgenaRisk"),
    "xdsl": ("XDSL", "GeNIe"),
    "net": ("NET", "Hugin and Netica"),
    "xmlbif": ("XMLBIF", "Weka and others"),
    "dot": ("DOT", "Graphviz: the drawing alone"),
}


@pages.get("")
def page() -> str:
    attempt = bench().workers.build("Building the network", sharing.shareable, model(), sharing.stored_network(model()))
    folder = sharing.results_folder(model())
    commands = [
        command("build", model=model(), out=folder),
        command("export", model=model(), out=model().with_suffix(".bif")),
    ]
    return render_template("share/page.html", attempt=attempt, folder=folder, formats=FORMATS, commands=commands)


@pages.post("/write")
def write() -> Response:
    force = "answer" in request.form  # the only answer that writing can raise
    bench().workers.build("Writing the report", sharing.write_results, model(), force, once=True).required()
    return back()


@pages.get("/network.<ending>")
def export(ending: str) -> Response:
    if ending not in FORMATS:
        abort(404)
    content = bench().workers.build("Exporting", sharing.export_as, model(), f".{ending}", waits=True).required()
    return send_file(BytesIO(content), as_attachment=True, download_name=f"{model().stem}.{ending}")
