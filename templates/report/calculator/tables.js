// Calculator: exact posteriors from a network's tables, by variable elimination, as inference/score.py has them.
"use strict";

/** Why a patient has no result, in words for the user. */
class NoAnswer extends Error {}
/** The network gives no chance to the known states. */
class Impossible extends Error {}

const Tables = (() => {
  const MAX_CELLS = 2 ** 24;
  const sum = (values) => values.reduce((a, b) => a + b, 0);

  /** Little-endian doubles, in base64. */
  function decode(text) {
    const letters = atob(text), bytes = new DataView(new ArrayBuffer(letters.length));
    for (let k = 0; k < letters.length; k++) bytes.setUint8(k, letters.charCodeAt(k));
    return new Float64Array(letters.length / 8).map((_, k) => bytes.getFloat64(8 * k, true));
  }

  /** A view of `cells`, in which the last axis changes fastest, with each known axis held at its state. */
  function view(nodes, axes, cells, codes) {
    const strides = new Map();
    let stride = 1, start = 0;
    for (const axis of [...axes].reverse()) {
      if (codes[axis] < 0) strides.set(axis, stride);
      else start += stride * codes[axis];
      stride *= nodes[axis].size;
    }
    return { strides, start, cells };
  }

  /** A known root has no table, so its state counts even at prevalence 0. Nodes not needed would sum to 1. */
  function needed(nodes, codes, target) {
    const need = codes.map((code, k) => code >= 0 || k === target), views = [];
    for (let k = nodes.length - 1; k >= 0; k--) {
      const { parents, table } = nodes[k];
      if (!need[k] || (!parents.length && codes[k] >= 0)) continue;
      for (const parent of parents) need[parent] = true;
      views.push(view(nodes, [...parents, k], table, codes));
    }
    return views;
  }

  const axesOf = (views) => [...new Set(views.flatMap((each) => [...each.strides.keys()]))];
  const cellsOf = (nodes, axes) => axes.reduce((cells, axis) => cells * nodes[axis].size, 1);

  /** The product summed over `gone`, and scaled to a total of 1 so that a long product cannot underflow. */
  function multiply(nodes, views, codes, gone) {
    const axes = axesOf(views), kept = axes.filter((axis) => axis !== gone);
    if (cellsOf(nodes, kept) > MAX_CELLS) {
      throw new NoAnswer("The network is too densely connected to compute with so much unknown. Give more factors.");
    }
    const cells = new Float64Array(cellsOf(nodes, kept)), result = view(nodes, kept, cells, codes);
    const all = [...views, result], at = all.map((each) => each.start), digits = axes.map(() => 0);
    const steps = axes.map((axis) => all.map((each) => each.strides.get(axis) ?? 0));
    for (let left = cellsOf(nodes, axes); left > 0; left--) {
      let product = 1;
      for (let v = 0; v < views.length; v++) product *= views[v].cells[at[v]];
      cells[at[views.length]] += product;
      for (let a = 0; a < axes.length; a++) {
        const size = nodes[axes[a]].size, move = ++digits[a] < size ? 1 : 1 - size;
        for (let v = 0; v < at.length; v++) at[v] += move * steps[a][v];
        if (move === 1) break;
        digits[a] = 0;
      }
    }
    const total = sum(cells);
    if (!(total > 0)) throw new Impossible();
    for (let k = 0; k < cells.length; k++) cells[k] /= total;
    return result;
  }

  /** Sums out every axis but the target, the one with the smallest result first. */
  function eliminate(nodes, codes, target) {
    let views = needed(nodes, codes, target);
    const holding = (axis) => views.filter((each) => each.strides.has(axis));
    const price = (axis) => cellsOf(nodes, axesOf(holding(axis))) / nodes[axis].size;
    const prices = new Map(axesOf(views).filter((axis) => axis !== target).map((axis) => [axis, price(axis)]));
    while (prices.size) {
      const [axis] = [...prices].reduce((a, b) => (b[1] < a[1] ? b : a));
      const product = multiply(nodes, holding(axis), codes, axis);
      views = [...views.filter((each) => !each.strides.has(axis)), product];
      prices.delete(axis);
      for (const other of product.strides.keys()) if (other !== target) prices.set(other, price(other));
    }
    const numbers = views.filter((each) => !each.strides.size).map((each) => multiply(nodes, [each], codes));
    return [...multiply(nodes, [...numbers, ...holding(target)], codes).cells];
  }

  const certain = (size, code) => Array.from({ length: size }, (_, state) => +(state === code));

  function isPossible(nodes, codes) {
    try {
      return Boolean(eliminate(nodes, codes, -1));
    } catch (error) {
      if (error instanceof Impossible) return false;
      throw error;
    }
  }

  /** Known nodes that are impossible together, and of which none can be spared. Empty if the states are possible. */
  function conflict(nodes, codes) {
    if (isPossible(nodes, codes)) return [];
    const kept = [...codes];
    for (const k of codes.keys()) if (kept[k] >= 0 && !isPossible(nodes, kept.with(k, -1))) kept[k] = -1;
    return [...kept.keys()].filter((k) => kept[k] >= 0);
  }

  /** The states' probabilities for each shown node with a table. A code is a node's state, or -1 for unknown. */
  function posteriors(nodes, codes) {
    return nodes.map((node, k) => {
      if (!node.table || node.role === "helper") return null;
      return codes[k] < 0 ? eliminate(nodes, codes, k) : certain(node.size, codes[k]);
    });
  }

  return { sum, decode, certain, conflict, posteriors };
})();
