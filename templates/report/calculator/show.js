// Calculator: putting answers on the page. Users' text is only ever set as text.
"use strict";

const Show = (() => {
  const all = (within, selector) => [...within.querySelectorAll(selector)];

  /** Never rounded to either end, which would claim a certainty. A score is never a percentage. */
  function share(value, calibrated) {
    const spell = (x) => (calibrated ? `${(100 * x).toFixed(1)}%` : x.toFixed(3));
    if (value > 0 && value < 0.0005) return `<${spell(0.001)}`;
    return value >= 0.9995 && value < 1 ? `>${spell(0.999)}` : spell(value);
  }

  /** As `some_of` in report/wording.py. */
  function someOf(names) {
    const shown = names.length > 4 ? [...names.slice(0, 3), `${names.length - 3} more`] : names;
    return [shown.slice(0, -1).join(", "), shown.at(-1)].filter(Boolean).join(" and ");
  }

  function result(card, model, answer) {
    const { risk, interval, range, toEnter, cautions = [], problem } = answer;
    const most = model.equation ? 1 - Number.EPSILON : 1; // an equation reaches 1 only by rounding
    const spell = (value) => share(Math.min(value, most), model.calibrated), names = toEnter?.map((k) => model.nodes[k].name);
    card.classList.toggle("ranged", Boolean(range));
    card.querySelector("output").textContent = problem ? "–" : (range ?? [risk]).map(spell).join(" to ");
    card.querySelector(".calc-interval").textContent = interval ? `95% interval\n${interval.map(spell).join(" to ")}` : "";
    card.querySelector(".calc-enter").textContent = names ? `For one risk, enter ${someOf(names)}.` : "";
    card.querySelector(".calc-caution").textContent = cautions.join(" ");
    card.querySelector(".calc-problem").textContent = problem ?? "";
  }

  function difference(model, [a, b]) {
    if (a.risk === undefined || b?.risk === undefined) return "";
    const change = b.risk - a.risk, size = Math.abs(change), side = change > 0 ? "higher" : "lower";
    if (size < 1e-12) return "A and B are the same.";
    const amount = (x) => (model.calibrated ? `${(100 * x).toFixed(1)} percentage points` : x.toFixed(3));
    return `B is ${size < 0.0005 ? `less than ${amount(0.001)}` : amount(size)} ${side} than A.`;
  }

  /** What B has in place of A's value: the number where there is one, since two numbers can share a band. */
  function change(node, k, a, b) {
    if (a.codes[k] === b.codes[k] && a.numbers[k] === b.numbers[k]) return "";
    const spell = ({ codes, numbers }) =>
      numbers[k] === undefined ? (node.states[codes[k]] ?? "unknown") : +numbers[k].toPrecision(6);
    return `Differs from A: ${spell(b)}, not ${spell(a)}`;
  }

  function people(figure, { risk }) {
    figure.hidden = risk === undefined;
    if (figure.hidden) return;
    const count = Math.round(100 * risk);
    all(figure, "use").forEach((person, k) => person.classList.toggle("affected", k < count));
    const edge = { 0: risk > 0 && "Fewer than 1", 100: risk < 1 && "More than 99" }[count];
    figure.querySelector(".calc-count").textContent = edge || `About ${count}`;
  }

  /** The axis ends at the first round risk that holds every curve. */
  function curves(figure, model, answers, time) {
    figure.hidden = !answers.some((each) => each.curve);
    const highest = Math.max(0, ...answers.flatMap((each) => [...(each.curve ?? []), ...(each.interval ?? [])]));
    const top = [0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8].find((end) => end >= highest) ?? 1;
    const x = (t) => (300 * model.times[t]) / model.times.at(-1), y = (risk) => 150 * (1 - risk / top);
    all(figure, ".calc-tick").forEach((tick, k) => {
      tick.textContent = model.calibrated ? `${Math.round(50 * k * top)}%` : ((k * top) / 2).toFixed(2);
    });
    all(figure, ".calc-line").forEach((group, k) => {
      const { curve, interval } = answers[k] ?? {}, [line, whisker, dot, letter] = group.children;
      group.toggleAttribute("hidden", !curve);
      if (!curve) return;
      line.setAttribute("d", `M0,150 ${curve.map((risk, t) => `${x(t)},${y(risk)}`).join(" ")}`);
      whisker.setAttribute("d", interval ? `M${x(time)},${y(interval[0])}V${y(interval[1])}` : "");
      dot.setAttribute("transform", `translate(${x(time)} ${y(curve[time])})`);
      letter.setAttribute("y", y(curve.at(-1)) + 4);
    });
  }

  /** A node's last row may stand for several states. */
  function graph(svg, model, { bars }, codes) {
    for (const group of all(svg, ".node")) {
      const k = +group.dataset.node, rows = all(group, ".state");
      const given = codes[k] >= 0 || model.nodes[k].role === "time";
      group.classList.toggle("given", given);
      rows.forEach((row, state) => {
        const value = bars?.[k] ? Tables.sum(bars[k].slice(state, state + 1 < rows.length ? state + 1 : undefined)) : 0;
        row.classList.toggle("chosen", given && value === 1);
        row.querySelector(".fill").setAttribute("width", value * row.querySelector(".track").getAttribute("width"));
        row.querySelector(".value").textContent = bars?.[k] ? share(value, model.calibrated) : "–";
      });
    }
  }

  /** The bars and the curve as a table's rows. */
  function numbers(body, model, answers) {
    const lines = model.nodes.flatMap((node, k) =>
      node.role === "helper" || node.role === "time" ? [] :
        node.states.map((state, s) => [`${node.name}: ${state}`, answers.map((each) => each.bars?.[k]?.[s])]));
    model.time_labels.forEach((label, t) => lines.push([`Risk by ${label}`, answers.map((each) => each.curve?.[t])]));
    body.replaceChildren();
    for (const [label, values] of lines) {
      const row = body.insertRow();
      row.append(Object.assign(document.createElement("th"), { scope: "row", textContent: label }));
      for (const value of values) {
        const textContent = value === undefined ? "–" : share(value, model.calibrated);
        Object.assign(row.insertCell(), { className: "number", textContent });
      }
    }
  }

  return { all, result, difference, change, people, curves, graph, numbers };
})();
