// The run's fault, and what the sanitizer has found.
import { button, html, nothing } from "../dom.js";
import { counted } from "../words.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench @param {number} line */
export const lineLink = (bench, line) => line > 0 && button(`line ${line}`, () => bench.point(line), { class: "link" });

/** Why there is no analysis. @param {Workbench} bench */
export const noAnalysis = ({ analysisProblem, view }) =>
  nothing(analysisProblem || (view?.hasEnded ? "Analysing…" : "This is known once the run has ended. Press Run."));

/** @param {Workbench} bench @param {View} view */
export function findingsPanel(bench, view) {
  const fault = view.fault ?? bench.analysis?.fault;
  const cards = (bench.analysis?.findings ?? []).map(({ kind, message, cure, count, events }) =>
    html(
      "article",
      { class: "finding" },
      html("h3", {}, html("span", { class: "badge error" }, kind), message, html("small", {}, counted(count, "time"))),
      events.map(
        ({ what, line, thread }) => what && html("p", {}, lineLink(bench, line), what, thread && ` by ${thread}`),
      ),
      html("p", { class: "quiet" }, cure),
    ),
  );
  if (fault) {
    const toFault = button("Go to the fault", () => bench.move({ how: "go", moment: view.latest }));
    const title = html("h3", {}, html("span", { class: "badge error" }, "fault"), lineLink(bench, fault.line), toFault);
    cards.unshift(html("article", { class: "finding" }, title, html("pre", {}, fault.report)));
  }
  if (cards.length > 0) return cards;
  return bench.analysis ? nothing("The sanitizer found no race, no bad access and no misuse.") : noAnalysis(bench);
}
