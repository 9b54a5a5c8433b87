// Calculator: a patient's risk from an equation, averaged over the unknown factors, as inference/equation.py has it.
"use strict";

const Equation = (() => {
  const MAX_COMPLETIONS = 65536, FEW_COMPLETIONS = 32, Z95 = 1.959963984540054;
  const TOO_MANY = "The factors interact in too many ways to compute with so much unknown. Give more factors.";
  const ways = (nodes, open) => open.reduce((count, k) => count * nodes[k].size, 1);
  const dot = (a, b) => a.reduce((total, value, k) => total + value * b[k], 0);

  function along({ low, high, by_state }, number, code) {
    if (!Number.isFinite(number)) return by_state[code];
    return Math.max(0, Math.min(1, (number - low) / (high - low)));
  }

  /** A number part takes the patient's own number, or else its state's value. */
  function termValue(nodes, term, codes, numbers) {
    let value = 1;
    for (const { node, state, log, centre, scale, stretch } of term) {
      if (stretch) value *= along(stretch, numbers[node], codes[node]);
      else if (state === null) {
        const number = numbers[node] ?? nodes[node].typical[codes[node]];
        value *= ((log ? Math.log(number) : number) - centre) / scale;
      } else if (codes[node] !== state) return 0;
    }
    return value;
  }

  /** Calls `visit` with these nodes filled in every way. */
  function complete(nodes, open, codes, visit) {
    if (!open.length) return visit(codes);
    const [first, ...rest] = open, filled = [...codes];
    for (filled[first] = 0; filled[first] < nodes[first].size; filled[first]++) complete(nodes, rest, filled, visit);
  }

  const place = (nodes, axes, codes) => axes.reduce((at, axis) => at * nodes[axis].size + codes[axis], 0);

  /** The predictor at each time: a stratum's log cumulative hazard is added. */
  function predictors({ nodes, equation }, values, codes) {
    const predictor = dot(values, equation.coefficients);
    return equation.offsets[place(nodes, equation.strata, codes)].map((offset) => predictor + offset);
  }

  function addListed(sums, model, patient, codes, time) {
    const { nodes, equation } = model, link = Links[equation.link];
    let weight = 1;
    for (const k of equation.factors) {
      const { parents, table, size } = nodes[k];
      if (parents.length || patient.codes[k] < 0) weight *= table[place(nodes, parents, codes) * size + codes[k]];
    }
    const values = equation.terms.map((term) => termValue(nodes, term, codes, patient.numbers));
    const found = predictors(model, values, codes), slope = weight * link.slope(found[time]);
    sums.weight += weight;
    found.forEach((predictor, t) => (sums.risks[t] += weight * link.risk(predictor)));
    values.forEach((value, k) => (sums.gradient[k] += slope * value));
  }

  /** With the modifiers filled in, the other factors' effects add up. Each is measured from its first state. */
  function addSeries(sums, model, patient, codes, time) {
    const { nodes, equation } = model, { terms, coefficients } = equation;
    const first = codes.map((code) => Math.max(code, 0));
    const values = terms.map((term) => termValue(nodes, term, first, patient.numbers));
    const factors = equation.factors.map((k) => {
      const { parents, table, size } = nodes[k], open = codes[k] < 0;
      const places = open ? [...terms.keys()].filter((t) => terms[t].some((part) => part.node === k)) : [];
      const changes = Array.from({ length: size }, (_, state) => {
        const filled = first.map((code, other) => (other === k ? state : code));
        return places.map((t) => termValue(nodes, terms[t], filled, patient.numbers) - values[t]);
      });
      return {
        places,
        changes,
        parent: equation.factors.indexOf(parents[0]),
        effects: changes.map((change) => dot(change, places.map((t) => coefficients[t]))),
        weights: open ? Array(size).fill(1) : Tables.certain(size, codes[k]),
        chance: (above, state) => (parents.length || patient.codes[k] < 0 ? table[above * size + state] : 1),
      };
    });
    const found = Series.sums(equation.link, factors, predictors(model, values, first), time);
    sums.weight += found.weight;
    found.risks.forEach((risk, t) => (sums.risks[t] += risk));
    values.forEach((value, t) => (sums.gradient[t] += found.slope * value));
    factors.forEach(({ places, changes }, f) => {
      places.forEach((t, at) => (sums.gradient[t] += dot(found.slopes[f], changes.map((change) => change[at]))));
    });
  }

  /** Which nodes to fill in one by one, and what to add for each way. A series is not exact for a log link. */
  function method({ nodes, equation }, codes) {
    const [all, few] = [equation.factors, equation.modifiers].map((each) => each.filter((k) => codes[k] < 0));
    const forest = equation.factors.every((k) => nodes[k].parents.length < 2);
    const most = forest && equation.link !== "log" ? FEW_COMPLETIONS * ways(nodes, few) : MAX_COMPLETIONS;
    if (ways(nodes, all) <= Math.min(most, MAX_COMPLETIONS)) return [all, addListed];
    if (forest && ways(nodes, few) <= MAX_COMPLETIONS) return [few, addSeries];
    throw new NoAnswer(TOO_MANY);
  }

  /** By the delta method, and symmetric on the link's scale. */
  function interval(equation, risk, gradient) {
    const link = Links[equation.link], predictor = link.predictor(Math.max(1e-12, Math.min(1 - 1e-12, risk)));
    const variance = dot(gradient, equation.covariance.map((row) => dot(row, gradient)));
    const margin = (Z95 * Math.sqrt(Math.max(variance, 0))) / link.slope(predictor);
    return [Math.min(link.risk(predictor - margin), risk), Math.max(link.risk(predictor + margin), risk)];
  }

  /** The risk at each time as `curve`, and any 95% interval at the chosen one. The patient must be possible. */
  function score(model, patient, time) {
    const { nodes, equation } = model, [open, add] = method(model, patient.codes);
    const sums = { weight: 0, risks: equation.offsets[0].map(() => 0), gradient: equation.terms.map(() => 0) };
    complete(nodes, open, patient.codes, (codes) => add(sums, model, patient, codes, time));
    const curve = sums.risks.map((risk) => Math.max(0, Math.min(1, risk / sums.weight)));
    const gradient = sums.gradient.map((slope) => slope / sums.weight);
    return { curve, interval: equation.covariance && interval(equation, curve[time], gradient) };
  }

  /** The unknown factors that have no prevalence and could move the risk, as inference/lacking.py has them. */
  function lacking({ equation }, codes) {
    const counts = (term) => term.every(({ node, state }) => state === null || codes[node] < 0 || codes[node] === state);
    const live = new Set([...equation.strata, ...equation.terms.filter(counts).flat().map((part) => part.node)]);
    return equation.must_be_entered.filter((k) => codes[k] < 0 && live.has(k));
  }

  /** The least and greatest risk over all the unknown states. Given the modifiers, each factor has its own extremes. */
  function range(model, patient, time) {
    const { nodes, equation } = model, listed = equation.modifiers.filter((k) => patient.codes[k] < 0);
    if (ways(nodes, listed) > MAX_COMPLETIONS) throw new NoAnswer(TOO_MANY);
    const predictor = (codes) =>
      predictors(model, equation.terms.map((term) => termValue(nodes, term, codes, patient.numbers)), codes)[time];
    let least = Infinity, greatest = -Infinity;
    complete(nodes, listed, patient.codes, (codes) => {
      const first = codes.map((code) => Math.max(code, 0)), start = predictor(first);
      const changes = equation.factors.filter((k) => codes[k] < 0).map((k) =>
        Array.from({ length: nodes[k].size }, (_, state) => predictor(first.with(k, state)) - start));
      least = Math.min(least, start + Tables.sum(changes.map((each) => Math.min(...each))));
      greatest = Math.max(greatest, start + Tables.sum(changes.map((each) => Math.max(...each))));
    });
    return [least, greatest].map((end) => Links[equation.link].risk(end));
  }

  return { score, lacking, range };
})();
