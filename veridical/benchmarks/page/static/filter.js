"use strict";

const form = document.getElementById("filters");
const cases = [...document.querySelectorAll(".case")].map((card) => ({
  card,
  keys: { ...card.dataset },
}));
const filters = [...form.querySelectorAll("fieldset")].map((set) => set.dataset.filter);
const format = (count) => count.toLocaleString("en");
const matches = (keys, wanted) => filters.every((f) => !wanted[f] || wanted[f] === keys[f]);
const count = (wanted) => cases.filter(({ keys }) => matches(keys, wanted)).length;

function update() {
  const wanted = Object.fromEntries(new FormData(form));
  for (const { card, keys } of cases) card.hidden = !matches(keys, wanted);
  document.getElementById("shown").textContent = format(count(wanted));
  // Each choice says how many cases it would leave, given the other filter.
  for (const input of form.querySelectorAll("input")) {
    const left = count({ ...wanted, [input.name]: input.value });
    input.parentElement.querySelector("b").textContent = format(left);
  }
}

form.addEventListener("change", update);
form.hidden = false;
