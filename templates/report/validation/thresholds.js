"use strict";
for (const slider of document.querySelectorAll(".threshold-slider")) {
  const grid = JSON.parse(slider.dataset.grid);
  const input = slider.querySelector("input");
  const [threshold, ...measures] = slider.querySelectorAll("output");
  const counts = slider.querySelectorAll(".cells b");
  const show = () => {
    const [cut, ...values] = grid[input.valueAsNumber];
    threshold.textContent = cut;
    input.setAttribute("aria-valuetext", cut);
    measures.forEach((output, k) => {
      output.textContent = values[k];
      const share = parseFloat(values[k].replace(/[<>]/, "")) || 0;
      output.closest("tr").querySelector(".bar span").style.width = `${100 * share}%`;
    });
    counts.forEach((cell, k) => (cell.textContent = values[measures.length + k]));
  };
  input.addEventListener("input", show);
  show();
  slider.hidden = false;
  slider.parentElement.querySelector("details").open = false;
}
