// The list of breakpoints, with their conditions, and of watched elements.
import { button, html, nothing } from "../dom.js";
import { toggleBreakpoint } from "../editor/breakpoints.js";
import { lineLink } from "./findings.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench */
export function breakpointsPanel(bench) {
  const { breakpoints, watches } = bench.state;
  /** @param {string} key @param {() => void} action */
  const remove = (key, action) => button("Remove", action, { "data-key": `remove ${key}` });
  const lines = breakpoints.map(({ line, condition }) => {
    const label = `Condition at line ${line}`;
    const field = html("input", {
      value: condition,
      placeholder: "always, or as in %tid.x == 40",
      "aria-label": label,
    });
    field.dataset.key = label;
    // In place, since drawing the list anew would move the caret.
    field.addEventListener("input", () => {
      for (const breakpoint of breakpoints) if (breakpoint.line === line) breakpoint.condition = field.value;
    });
    field.addEventListener("change", () => setTimeout(() => bench.adjust({})));
    return html(
      "p",
      { class: "bar" },
      lineLink(bench, line),
      "if",
      field,
      remove(label, () => toggleBreakpoint(bench, line)),
    );
  });
  const elements = watches.map((watch) => {
    const name = `${watch.symbol}[${watch.index}]`;
    const forget = () => bench.adjust({ watches: watches.filter((other) => other !== watch) });
    return html("p", { class: "bar" }, "A write to", html("code", {}, name), remove(name, forget));
  });
  if (lines.length + elements.length > 0) return html("div", { class: "stops" }, lines, elements);
  return nothing(
    "Click a line's number, or press F9, to stop there. To stop at a write, watch an element under Memory.",
  );
}
