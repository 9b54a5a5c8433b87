"""The results, from the same records as the report's tables, and citing those."""

from collections.abc import Iterator, Mapping
from math import log

from synthbn.inference.support import unsupported_states
from synthbn.model.effects import Effect
from synthbn.model.evidence import Evidence, Ranking
from synthbn.model.learned import Analyses, Learned
from synthbn.model.network import Network
from synthbn.model.text import plural
from synthbn.report.draft import Exhibit, Passage, Sentence, passage
from synthbn.report.graph import shown_parents
from synthbn.report.parts.manuscript import performance
from synthbn.report.section import Section
from synthbn.report.subject import Subject
from synthbn.report.wording import decimal, in_a_list, noun, ratio, risk_text, share

Sections = Mapping[str, Section]

_MOST_NAMED = 3


def results(subject: Subject, sections: Sections) -> list[Passage]:
    network, evidence = subject.network, subject.network.evidence
    passages = []
    if evidence and evidence.findings:
        passages.append(passage("Studies", _studies(network, evidence)))
        passages.append(passage("Evidence on each factor", _evidence(evidence, sections)))
    if learned := network.learned:
        passages.append(passage("Patients in the learning", _cohort(learned)))
    passages.append(passage("The network", [*_model(network, sections), *_reach(subject.scored, sections)]))
    if learned:
        passages.append(passage("Internal validation", performance.held_out(learned)))
    if subject.update:
        passages.append(passage("The update", performance.of_update(subject.update)))
    if validated := subject.validated:
        passages.append(passage("Patients in the validation", performance.patients(validated)))
        passages.append(passage("Performance", performance.of_models(validated.assessment)))
        passages.append(passage("The models compared", performance.side_by_side(validated.assessment)))
        passages.append(passage("Further analyses", performance.in_detail(validated.assessment)))
    return [each for each in passages if each.sentences]


def _size(findings: int, studies: int) -> str:
    return f"{plural(findings, 'finding')} from {plural(studies, 'study', 'studies')}"


def _studies(network: Network, evidence: Evidence) -> Iterator[Sentence]:
    if flow := evidence.prisma:
        text = f"The review screened {plural(flow.screened, 'record')}, and included "
        figure = Exhibit("prisma", "The selection of studies (PRISMA 2020 flow diagram).", "prisma")
        yield Sentence(text + plural(flow.studies, "study", "studies"), [figure])
    kept = {(f.place, f.variable) for f in evidence.findings}
    dropped = [row for row in evidence.left_out if (row.place, row.variable) not in kept]
    studies = {f.study for f in evidence.findings}
    text = f"We extracted {_size(len(evidence.findings) + len(dropped), len(studies | {row.study for row in dropped}))}"
    text += f", and kept {_size(len(evidence.findings), len(studies))}" * bool(dropped)
    yield Sentence(text, [Exhibit("studies", "The studies, from the largest down.")], is_in_abstract=True)
    factors = {factor.name for factor in network.factors}
    own = [f for f in evidence.findings if f.variable in factors]
    yield Sentence(f"The model’s factors were the subject of {_size(len(own), len({f.study for f in own}))}")
    if appraisal := evidence.appraisal:
        tables = [
            Exhibit("risk-of-bias", "Risk of bias, by domain."),
            Exhibit("risk-of-bias", "Risk of bias in each study. The table before has the key.", nth=1),
        ]
        judged = plural(len(appraisal.judged), "study", "studies")
        yield Sentence(f"The risk of bias was low in {len(appraisal.low_risk):,} of {judged}", tables)


def _evidence(evidence: Evidence, sections: Sections) -> Iterator[Sentence]:
    if evidence.ranking and not evidence.fit:
        yield from _ranking(evidence.ranking)
    table = Exhibit("summary-of-findings", "Summary of findings, with the facts for each GRADE domain.")
    forests = sections.get("forests")
    shared = [row for row in forests.tables["pooled"] if row["studies"] > 1] if forests else []
    if shared:
        figure = Exhibit("forests", "Forest plot of the contrasts that two or more studies shared.", "forest")
        yield Sentence(f"Two or more studies could be pooled for {plural(len(shared), 'contrast')}", [figure, table])
    else:
        yield Sentence("No contrast could be pooled across studies", [table])
    for row in sorted(shared, key=lambda row: -row["studies"])[:_MOST_NAMED]:
        pooled = f"{ratio(row['estimate'])} (95% CI {ratio(row['lower'])} to {ratio(row['upper'])}"
        yield Sentence(
            f"For {row['variable']} ({row['comparison']}), the pooled {row['measure'] or 'ratio'} was {pooled}; "
            f"{row['studies']} studies; I² {row['i2']:.0f}%)"
        )
    if evidence.low_risk and not evidence.low_risk.not_run:
        table = Exhibit("low-risk", "Results from all studies, and from those at low risk of bias alone.")
        yield Sentence("The results from the studies at low risk of bias are given beside those from all", [table])


def _ranking(ranking: Ranking) -> Iterator[Sentence]:
    best = [
        f"{w.variable} ({share(w.weight)}; significant in {w.significant} of {plural(w.tested, 'study', 'studies')})"
        for w in ranking.weights[:_MOST_NAMED]
    ]
    text = f"Of {plural(len(ranking.weights), 'ranked variable')}, the evidence gave most weight to {in_a_list(best)}"
    yield Sentence(text, [Exhibit("ranking", "The variables, ranked by their two-stage weights.")], is_in_abstract=True)
    if disputed := [weight.variable for weight in ranking.weights if weight.disagree]:
        yield Sentence(f"Significant studies disagreed on the direction of {in_a_list(disputed)}")


def _model(network: Network, sections: Sections) -> Iterator[Sentence]:
    parents = shown_parents(network)
    arcs = sum(map(len, parents.values()))
    caption = "The network. An arrow stands for an association, not a cause."
    if network.learned:
        caption += " Its width shows the share of the runs that had it, and it is dashed if under half did."
    exhibits = [
        Exhibit("tables", caption, "network"),
        Exhibit("tables", "The network’s variables, and the source of each one’s probabilities."),
    ]
    yield Sentence(f"The network had {plural(len(parents), 'variable')} and {plural(arcs, 'arc')}", exhibits)
    if network.current_effects:
        yield from _effects(network)
        if network.equation and "number-curves" in sections:
            figure = Exhibit("number-curves", "The effect of each measurement, along its range.", "curves")
            yield Sentence(f"A curve gave the effect of {in_a_list(network.equation.knots)}", [figure])
    elif network.equation and network.timeline:
        table = Exhibit("equation", "The coefficients of the equation.")
        yield Sentence("Its equation is given in full", [table])
    if timeline := network.timeline:
        table = Exhibit("survival", "The baseline survival, and that of hypothetical patients.")
        yield Sentence(f"The model gave risks up to {timeline.label(float(timeline.times[-1]))}", [table])
    if (learned := network.learned) and "arcs" in sections:
        own = [row for row in sections["arcs"].tables["arc_frequencies"] if row["in_network"] == "yes"]
        runs = "bootstrap samples" if learned.method == "layered" else "random starts"
        if own:
            firm = sum(row["either_direction"] >= 0.5 for row in own)
            table = Exhibit("arcs", f"The network’s arcs, and the share of the {runs} that had each.")
            yield Sentence(f"Of its arcs, {firm} appeared in at least half of the {runs}, in either direction", [table])
        if learned.analyses:
            yield from _analyses(network, learned.analyses)


def _effects(network: Network) -> Iterator[Sentence]:
    effects, when = network.current_effects, " after the update" * bool(network.updates)
    table = Exhibit("effects", f"The effect of each state{when}, with the other factors held fixed.")
    backed = [effect for effect in effects if effect.basis != "no evidence"]
    clear = sum(effect.lower > 1 or effect.upper < 1 for effect in backed)
    text = f"Of {plural(len(backed), 'effect')} with evidence, {clear} had a 95% interval that excluded 1{when}"
    yield Sentence(text, [table])
    largest: dict[str, Effect] = {}
    for effect in sorted(backed, key=lambda effect: -abs(log(effect.estimate))):
        largest.setdefault(effect.variable, effect)
    named = [
        f"{e.variable} ({e.state} against {e.reference}: {e.measure} {ratio(e.estimate)}, 95% interval "
        f"{ratio(e.lower)} to {ratio(e.upper)})"
        for e in list(largest.values())[:_MOST_NAMED]
    ]
    if named:
        yield Sentence(f"The largest effects with evidence were of {in_a_list(named)}", is_in_abstract=True)
    if unbacked := [f"{effect.variable} = {effect.state}" for effect in effects if effect.basis == "no evidence"]:
        yield Sentence(f"No study gave the effect of {in_a_list(unbacked, 'or')}")


def _reach(scored: Network, sections: Sections) -> Iterator[Sentence]:
    if "tornado" not in sections:
        return
    widest = max(sections["tornado"].tables["information"], key=lambda row: row["highest_risk"] - row["lowest_risk"])
    low, high = (risk_text(widest[end], scored.calibrated) for end in ("lowest_risk", "highest_risk"))
    what = noun(scored.calibrated) + f" over {scored.period}" * bool(scored.calibrated and scored.period)
    caption = f"The range of the {what} when one factor alone is known. The upright line is for nothing known."
    if low != high:
        yield Sentence(
            f"When one factor alone was known, {widest['factor']} moved the {what} furthest: from {low} "
            f"({widest['lowest_state']}) to {high} ({widest['highest_state']})",
            [Exhibit("tornado", caption, "tornado")],
            is_in_abstract=True,
        )
        cautions = unsupported_states(scored)
        for end in ("lowest_state", "highest_state"):
            if caution := cautions.get((widest["factor"], widest[end])):
                yield Sentence(caution.removesuffix("."), is_in_abstract=True)


def _cohort(learned: Learned) -> Iterator[Sentence]:
    table = Exhibit("learned-from", "The variables, their states, and the patients with no value.")
    yield Sentence(f"The network was learned from {plural(learned.patients, 'patient')}", [table])
    if gaps := sum(count != 0 for count in learned.missing.values()):
        yield Sentence(f"Values were missing in {plural(gaps, 'variable')}")


def _analyses(network: Network, analyses: Analyses) -> Iterator[Sentence]:
    figure = Exhibit("predictors", "The variables with the highest predictive index.", "predictive_index")
    for nth, outcome in enumerate(node.name for node in network.outcomes):
        indices = sorted((i for i in analyses.indices if i.outcome == outcome and i.value), key=lambda i: -i.value)
        if best := [f"{index.variable} ({share(index.value)})" for index in indices[:_MOST_NAMED]]:
            text = f"The predictive index for “{outcome}” was highest for {in_a_list(best)}"
            yield Sentence(text, [figure], is_in_abstract=True)
        else:
            yield Sentence(f"No variable was joined to “{outcome}”")
        states = network[outcome].states
        odds = f"“{outcome}” ({states[-1]} against {states[0]}{', with no other state' * (len(states) > 2)})"
        others = [
            Exhibit("profiles", f"The probabilities of “{outcome}” for hypothetical patients.", nth=nth),
            Exhibit("odds-ratios", f"Odds ratios for {odds}, by logistic regression.", nth=nth),
        ]
        if analyses.profiles:
            cases = plural(len(analyses.profiles), "hypothetical case")
            yield Sentence(f"Its probabilities were found for {cases}", others[:1])
        if analyses.odds_ratios:
            yield Sentence("Conventional odds ratios are given for comparison", others[1:])
    if sweep := analyses.sweep:
        figure = Exhibit("sweep", f"The outcome by {sweep.variable}.", "sweep")
        yield Sentence(f"The probabilities were also traced over the states of {sweep.variable}", [figure])
    if analyses.modifiers:
        most = max(analyses.modifiers, key=lambda modifier: modifier.median)
        table = Exhibit("modification", "Effect modification, for the variables that score highest.")
        yield Sentence(f"Effect modification was greatest for {most.variable} ({decimal(most.median)})", [table])
    if (check := analyses.literature) and check.rows:
        agreed = sum(row.verdict == "agrees" for row in check.rows)
        table = Exhibit("literature", "The local odds ratios beside the literature’s.")
        yield Sentence(f"The literature agreed with {agreed} of {plural(len(check.rows), 'odds ratio')}", [table])
