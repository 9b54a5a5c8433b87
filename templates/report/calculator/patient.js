// Calculator: from what is typed of a patient to all that the page shows of them.
"use strict";

const Patient = (() => {
  /** The model in a page's data, with its tables unpacked. */
  function load(text) {
    const model = JSON.parse(text);
    for (const node of model.nodes) node.table &&= Tables.decode(node.table);
    return model;
  }

  const holds = ({ low, high, has_low, has_high }, x) =>
    (low === null || x > low || (has_low && x === low)) && (high === null || x < high || (has_high && x === high));

  /** As `spelling` in model/units.py. */
  const spelling = (unit) =>
    unit.normalize("NFKC").toLowerCase().replace(/[\s^]/g, "").replaceAll("_", "/")
      .replace(/^(?:[x×*]|times(?:the)?)(?=10|[ul]ln)|^cells(?=\/)/, "").replace(/10[e*]/g, "10");

  /** A typed number in the factor's own unit, with its state and whether it was `converted`; or else a `problem`. */
  function measure(node, typed) {
    const [, digits, unit] = typed.replace("−", "-").match(/^(-?(?:\d+[.,]?\d*|[.,]\d+))\s*(.*)$/) ?? [];
    const size = !unit ? 1 : Object.hasOwn(node.units, spelling(unit)) && node.units[spelling(unit)];
    const number = Number((Number(digits?.replace(",", ".")) * size).toFixed(9));
    if (!size || !Number.isFinite(number)) {
      const units = node.unit ? `in ${[node.unit, ...node.other_units].join(" or ")}` : "with no unit";
      return { problem: `“${typed}” is not a number ${units}.` };
    }
    if (/^-?[1-9]\d{0,2},\d{3}$/.test(digits)) {
      return { problem: `“${typed}” could be ${digits.replace(",", "")} or ${digits.replace(",", ".")}. Type one of those.` };
    }
    const band = node.bands.findLast((each) => holds(each, number));
    if (!band) {
      const hint = !unit && node.other_units.length ? ` If it is in ${node.other_units.join(" or ")}, type that after it.` : "";
      return { problem: `${typed} is outside the model’s bands: ${[node.states.join("; "), node.unit].join(" ").trim()}.${hint}` };
    }
    if (node.logged && number <= 0) return { problem: `${typed} is too low: the equation needs a number above 0.` };
    return { number, code: band.code, converted: size !== 1 };
  }

  /** Where nothing behind the model was like this patient. */
  function cautions(model, codes, outcome) {
    const sentences = model.cautions.filter(({ node, state }) => codes[node] === state).map(({ text }) => text);
    const { parents } = model.nodes[outcome.node], row = parents.reduce((at, k) => at * model.nodes[k].size + codes[k], 0);
    if (parents.every((k) => codes[k] >= 0) && outcome.borrowed.includes(row)) {
      const states = parents.map((k) => `${model.nodes[k].name} = ${model.nodes[k].states[codes[k]]}`).join(", ");
      sentences.push(`Under ${model.fewest_patients} patients, or none, had ${states}. This risk is borrowed from others.`);
    }
    return sentences;
  }

  function fromEquation(model, patient, time, outcome, bars) {
    const toEnter = Equation.lacking(model, patient.codes);
    for (const k of model.equation.must_be_entered) if (patient.codes[k] < 0) bars[k] = null;
    model.nodes.forEach((node, k) => {
      if (node.role === "time") bars[k] = Tables.certain(node.size, time);
    });
    if (toEnter.length) return { toEnter, range: Equation.range(model, patient, time) };
    const { curve, interval } = Equation.score(model, patient, time), risk = curve[time];
    bars[outcome] = [1 - risk, risk];
    return { risk, interval, curve };
  }

  /**
   * Each node's `bars`, and the `risk` of the `outcome`; from an equation, also its `interval` and `curve`.
   * With factors `toEnter` there is only a `range`, and with factors in `conflict` there is nothing.
   */
  function answer(model, patient, time, outcome) {
    const conflict = Tables.conflict(model.nodes, patient.codes);
    if (conflict.length) {
      const states = conflict.map((k) => `${model.nodes[k].name} = ${model.nodes[k].states[patient.codes[k]]}`);
      const fix = states.length > 1 ? " together. Change one" : ". Change it";
      return { conflict, problem: `The network gives no chance to ${states.join(" and ")}${fix}, or leave it unknown.` };
    }
    const bars = Tables.posteriors(model.nodes, patient.codes);
    const scored = model.equation ? fromEquation(model, patient, time, outcome.node, bars) : { risk: bars[outcome.node].at(-1) };
    return { bars, cautions: cautions(model, patient.codes, outcome), ...scored };
  }

  return { load, measure, answer };
})();
