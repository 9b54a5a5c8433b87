// Calculator: the controls. Each scenario is read afresh from them at every change.
"use strict";

const Calculator = (() => {
  const one = (id) => document.getElementById(`calc-${id}`), { all } = Show;
  const model = Patient.load(one("model").text), root = one("root"), svg = one("graph");
  const fields = [0, 1].map((side) =>
    all(root, `.calc-field[data-side="${side}"]`).map((field) => ({
      field,
      node: +field.dataset.node,
      select: field.querySelector("select"),
      input: field.querySelector("input"),
      note: field.querySelector(".calc-problem"),
      remark: field.querySelector(".calc-remark"),
    })));
  const drawn = () => +(one("compare").checked && one("drawn-1").checked);
  const LONG_LABEL = 32; // letters. A closed list may cut off a longer one, so it is repeated below.
  let answers = [];
  let hasB = false; // until B is changed, it starts as a copy of A each time that it is shown

  function read(side) {
    const patient = { codes: model.nodes.map(() => -1), numbers: [], converted: [], refused: [] };
    for (const { node, select, input, note } of fields[side]) {
      if (input) {
        const typed = input.value.trim(), found = typed ? Patient.measure(model.nodes[node], typed) : {};
        if (typed) select.value = found.code ?? -1;
        if (found.problem) patient.refused.push(model.nodes[node].name);
        patient.numbers[node] = found.number;
        patient.converted[node] = found.converted;
        note.textContent = found.problem ?? "";
        input.setAttribute("aria-invalid", Boolean(found.problem));
      }
      patient.codes[node] = +select.value;
      select.classList.toggle("unknown", select.value < 0);
    }
    return patient;
  }

  function answer(patient, time, outcome) {
    if (patient.refused.length) return { problem: `Check the number for ${patient.refused.join(" and ")}.` };
    try {
      return Patient.answer(model, patient, time, outcome);
    } catch (error) {
      if (error instanceof NoAnswer) return { problem: error.message };
      throw error;
    }
  }

  /** Beside each factor: what was made of it, whether it holds up the result, and how B differs from A. */
  function annotate(side, patients) {
    const patient = patients[side], [a] = patients, { toEnter = [], conflict = [] } = answers[side];
    for (const { node: k, select, input, remark } of fields[side]) {
      const node = model.nodes[k], label = node.states[patient.codes[k]] ?? "";
      select.classList.toggle("differs", patient.codes[k] !== a.codes[k]);
      input?.classList.toggle("differs", patient.numbers[k] !== a.numbers[k]);
      select.setAttribute("aria-invalid", conflict.includes(k));
      select.setAttribute("aria-required", toEnter.includes(k));
      remark.textContent = [
        label.length > LONG_LABEL && label,
        patient.converted[k] && `= ${+patient.numbers[k].toPrecision(4)} ${node.unit}`,
        Show.change(node, k, a, patient),
      ].filter(Boolean).join("\n");
    }
  }

  function update() {
    const two = one("compare").checked, patients = (two ? [0, 1] : [0]).map(read);
    const time = +(one("time")?.value ?? 0), outcome = model.outcomes[one("outcome")?.value ?? 0];
    answers = patients.map((patient) => answer(patient, time, outcome));
    root.classList.toggle("two", two);
    one("graph-side").hidden = !two;
    one("meaning").textContent = outcome.meanings[time];
    for (const each of all(root, ".calc-event")) each.textContent = outcome.event;
    for (const each of all(root, ".calc-when")) each.textContent = model.periods[time] && `over ${model.periods[time]}`;
    answers.forEach((each, side) => {
      Show.result(one(`result-${side}`), model, each);
      annotate(side, patients);
      if (model.calibrated) Show.people(one(`people-${side}`), each);
    });
    if (one("range-meaning")) one("range-meaning").hidden = !answers.some((each) => each.range);
    one("difference").textContent = Show.difference(model, answers);
    if (one("curve")) Show.curves(one("curve"), model, answers, time);
    Show.graph(svg, model, answers[drawn()], patients[drawn()].codes);
    Show.numbers(one("numbers"), model, answers);
  }

  function set({ select, input }, code, typed = "") {
    select.value = code;
    if (input) input.value = typed;
  }

  function copyToB() {
    fields[0].forEach(({ select, input }, k) => set(fields[1][k], select.value, input?.value));
  }

  function changed({ target }) {
    const side = target.closest("[data-side]")?.dataset.side;
    if (side) one(`drawn-${side}`).checked = true;
    if (target === one("compare") && target.checked && !hasB) copyToB();
    hasB ||= side === "1";
    const own = side && fields[side].find(({ field }) => field.contains(target));
    if (own && target === own.select) set(own, target.value);
    if (own && target === own.input) own.select.value = -1; // a band that came from a number goes with it
    update();
  }

  function start({ target }) {
    const side = target.closest("[data-side]").dataset.side, codes = model.starts[target.value] ?? {};
    if (target.value === "A") copyToB();
    else for (const field of fields[side]) set(field, codes[field.node] ?? -1);
    hasB ||= side === "1";
    one(`drawn-${side}`).checked = true;
    update();
  }

  function clicked({ target }) {
    const row = target.closest("[data-state]");
    if (!row) return;
    const k = +row.closest(".node").dataset.node, { state } = row.dataset;
    const field = fields[drawn()].find(({ node }) => node === k);
    if (field) set(field, field.select.value === state ? -1 : state);
    else one("time").value = state;
    hasB ||= Boolean(field && drawn());
    update();
  }

  root.addEventListener("input", changed);
  one("graph-side").addEventListener("input", update);
  svg.addEventListener("click", clicked);
  for (const button of all(root, ".calc-start button")) button.addEventListener("click", start);
  update();
  document.getElementById("part-calculator").classList.add("live");
  return { model, answers: () => answers };
})();
