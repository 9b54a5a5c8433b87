"""build and export: a network, written out."""

from pathlib import Path
from typing import TYPE_CHECKING

from synthbn.api.loading import ModelSource, open_model
from synthbn.api.result import File, Result
from synthbn.api.writing import Content, folder_claim, for_network, write_results
from synthbn.files.claim import Claim
from synthbn.files.exchange.caveats import NO_TABLES, caveats
from synthbn.files.exchange.formats import TABLES, export_text
from synthbn.files.network_file import network_text
from synthbn.inference.cases import standard_scenarios
from synthbn.model.network import Network
from synthbn.model.problems import Log, Place, refusal
from synthbn.report import tables

if TYPE_CHECKING:
    from synthbn.methods.updating.cross_validation import CrossValidation


def network_files(
    network: Network, out: Path, log: Log, performance: "CrossValidation | None" = None
) -> dict[Path, Content]:
    """A built network's folder. `performance` is that of the update which made it."""
    from synthbn.api.reporting import report_files
    from synthbn.files.exchange.checking import check_bif
    from synthbn.report.page import calculator_page
    from synthbn.report.subject import Subject

    scenarios = tuple(standard_scenarios(network))
    files: dict[Path, Content] = {
        out / "calculator.html": calculator_page(network, scenarios),
        out / "network.json": network_text(network),
    }
    bif_check = None
    if network.has_tables:
        files[out / "network.bif"] = bif = export_text(network, out / "network.bif")
        bif_check = check_bif(network, bif, log, scenarios)
    elif (out / "network.bif").exists():
        message = f"{NO_TABLES} The network.bif in this folder is another model's, and would pass for this one's."
        raise refusal("would-replace", message, Place(str(out)), "delete that file, or choose another folder.")
    else:
        log.warn("no-tables", f"{NO_TABLES} So there is no network.bif for other programs.")
    return report_files(Subject((network,), scenarios, update=performance, bif_check=bif_check), out) | files


def build(
    model: ModelSource, out: File | None = None, *, target: str | None = None, force: bool = False
) -> Result[Network]:
    """Build a model's network. The folder `out` gets network.json, network.bif, report.html and the tables.

    The rows are an effects model's effects, and any other model's variables.
    """
    log = Log()
    loaded = open_model(model, log, target, every_note=True)
    contents = {} if out is None else network_files(loaded.network, Path(out), log)
    claim = folder_claim("build", out, force, loaded.paths[:1] or [model], target=target)
    files = write_results(contents, for_network(claim, loaded.network), [loaded])
    rows = tables.effect_rows(loaded.network.current_effects) or tables.variable_rows(loaded.network)
    log.note("risk-meaning", loaded.network.risk_meaning)
    return Result(loaded.network, rows, log.problems, files)


def export(model: ModelSource, out: File, *, target: str | None = None, force: bool = False) -> Result[Network]:
    """Write a network for another program, in the format that the extension of `out` names.

    `.html` is the calculator, as a page of its own.
    """
    log, path = Log(), Path(out)
    loaded = open_model(model, log, target)
    files = write_results({path: exported(loaded.network, path, log)}, Claim("export", force), [loaded])
    return Result(loaded.network, tables.variable_rows(loaded.network), log.problems, files)


def exported(network: Network, path: Path, log: Log) -> str:
    """What `export` would write to `path`."""
    if path.suffix.lower() == ".html":
        from synthbn.report.page import calculator_page

        return calculator_page(network)
    text = export_text(network, path)
    if path.suffix.lower() == ".bif":
        from synthbn.files.exchange.checking import check_bif

        check_bif(network, text, log)
    if path.suffix.lower() in TABLES:
        log.extend(caveats(network))
    return text
