// The two dividers, which the pointer or the arrow keys move.
import { byId } from "../dom.js";
import { recall, remember } from "../storage.js";

/** @param {string} id @param {"x" | "y"} axis @param {number} usual The share before it, in percent. */
function attachDivider(id, axis, usual) {
  const divider = byId(id);
  const whole = /** @type {HTMLElement} */ (divider.parentElement);
  let share = 0;
  /** @param {number} wanted */
  function place(wanted) {
    share = Math.round(Math.max(0, Math.min(100, wanted)));
    whole.style.setProperty("--before", `${share}fr`);
    whole.style.setProperty("--after", `${100 - share}fr`);
    divider.setAttribute("aria-valuenow", String(share));
    remember(id, share === usual ? null : share);
  }
  place(Number(recall(id) ?? usual));

  divider.addEventListener("pointerdown", ({ pointerId }) => divider.setPointerCapture(pointerId));
  divider.addEventListener("pointermove", (event) => {
    const box = whole.getBoundingClientRect();
    const size = axis === "x" ? box.width : box.height;
    if (divider.hasPointerCapture(event.pointerId)) place((100 * (event[axis] - box[axis])) / size);
  });
  divider.addEventListener("dblclick", () => place(usual));
  divider.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowUp") place(share - 5);
    if (key === "ArrowRight" || key === "ArrowDown") place(share + 5);
  });
}

export function attachLayout() {
  attachDivider("columns", "x", 42);
  attachDivider("halves", "y", 56);
}
