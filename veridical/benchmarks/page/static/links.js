"use strict";

// A claim's row, its words in the answer and its boxes share a key. Without this script their
// links still lead to each other, but each jump scrolls the other end out of view.

const DWELL_MS = 250;
const READABLE_PX = 520;
const partOf = (event) => event.target.closest?.("[data-key]");
const boxOf = (part) => document.getElementById(`${part.dataset.key}-box`);
const partsOf = (part) => [
  ...part.closest(".case").querySelectorAll(`[data-key="${part.dataset.key}"]`),
];
const lit = { picked: [], pointed: [] };
let dwell;

function light(name, part) {
  for (const each of lit[name]) each.classList.remove(name);
  lit[name] = part ? partsOf(part) : [];
  for (const each of lit[name]) each.classList.add(name);
}

// Scrolls the pages alone, so that the field stays where it is.
function reveal(box, top = 0, bottom = innerHeight) {
  const pages = box.closest(".pages");
  const [frame, place] = [pages, box].map((each) => each.getBoundingClientRect());
  const away = (start, end, low, high) =>
    start >= low && end <= high ? 0 : Math.min((start + end - low - high) / 2, start - low - 16);
  pages.scrollBy(
    away(place.left, place.right, frame.left, frame.right),
    away(place.top, place.bottom, Math.max(frame.top, top), Math.min(frame.bottom, bottom)),
  );
}

function toBox(part) {
  const box = boxOf(part);
  const enlarge = box.closest(".images").querySelector(".enlarge");
  if (enlarge && box.closest("svg").clientWidth < READABLE_PX) enlarge.checked = true;
  reveal(box);
  return box;
}

// A field that is listed only under a closed heading is found in the answer instead.
function toField(part) {
  const row = document.getElementById(part.dataset.key);
  const folded = row.closest("details:not([open])");
  const words = folded && partsOf(part).find((each) => each.closest(".text"));
  if (folded && !words) folded.open = true;
  const target = words || row;
  target.scrollIntoView({ block: "nearest" });
  (target.querySelector("a") ?? target).focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const part = partOf(event);
  if (!part || (!event.target.closest("a") && !getSelection().isCollapsed)) return;
  event.preventDefault();
  light("picked", part);
  if (!boxOf(part) || part === boxOf(part)) return toField(part);
  const box = toBox(part);
  const { top, bottom } = box.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) box.scrollIntoView({ block: "nearest" });
  if (event.detail === 0) box.focus({ preventScroll: true }); // Enter, and Enter again leads back.
});

document.addEventListener("focusin", (event) => {
  const part = partOf(event);
  if (!part || !event.target.matches(":focus-visible")) return;
  light("picked", part);
  if (boxOf(part)) toBox(part);
});

document.addEventListener("pointermove", (event) => {
  const part = event.pointerType === "touch" ? null : partOf(event);
  if (lit.pointed.includes(part)) return;
  clearTimeout(dwell);
  light("pointed", part);
  const box = part && boxOf(part);
  if (box && box !== part) dwell = setTimeout(reveal, DWELL_MS, box);
});

// A document opens at its gravest fault.
const opening = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    opening.unobserve(target);
    const faults = target.querySelectorAll("li.contradicted, li.doubted, .findings li[id]");
    const box = [...faults].map(boxOf).find(Boolean);
    if (box) reveal(box, -Infinity, Infinity);
  }
});
for (const card of document.querySelectorAll(".document")) opening.observe(card);
