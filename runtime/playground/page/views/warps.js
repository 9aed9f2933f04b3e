// The warps of a block across, and the places where they are down: who waits at a barrier, and who is still to come.
import { button, html, nothing } from "../dom.js";
import { counted, lanesOf, nameLanes } from "../words.js";
import { nameWait } from "./lanes.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {WarpState} warp */
const isWaiting = ({ groups }) => groups.length > 0 && groups.every(({ wait }) => wait === "barrier");

/** @param {Workbench} bench @param {WarpView} focus */
export function drawBlock(bench, { block = [], id }) {
  const places = new Map(block.flatMap(({ groups }) => groups).map((group) => [group.line, group.text]));
  const living = block.filter(({ live }) => live !== 0);
  const waiting = block.filter(isWaiting);

  /** @param {WarpState} warp @param {number} lanes @param {string} state @param {string} kind */
  function chip(warp, lanes, state, kind) {
    const title = `Warp ${warp.id.warp}, ${nameLanes(lanes)}: ${state}`;
    const attributes = { class: `chip ${kind}`, title, "aria-label": title, "aria-current": warp.id.warp === id.warp };
    const made = button(String(warp.id.warp), () => bench.move({ how: "visit", warp: warp.id }), attributes);
    if (lanes !== warp.lanes) made.append(html("small", {}, lanesOf(lanes).length));
    return made;
  }
  /** @param {WarpState} warp @param {number} line */
  const cell = (warp, line) =>
    warp.groups
      .filter((group) => group.line === line)
      .map((group) => chip(warp, group.lanes, nameWait(group), group.wait));

  const rows = [...places]
    .sort(([a], [b]) => a - b)
    .map(([line, text]) =>
      html(
        "tr",
        { class: /^(@\S+ )?bar/.test(text) && "is-barrier" },
        html("th", { scope: "row" }, html("small", {}, line), html("code", { title: text }, text)),
        block.map((warp) => html("td", {}, cell(warp, line))),
      ),
    );
  if (living.length < block.length) {
    const cells = block.map((warp) => html("td", {}, warp.live === 0 && chip(warp, warp.lanes, "exited", "exited")));
    rows.push(html("tr", {}, html("th", { scope: "row" }, "exited"), cells));
  }
  const verdict = `${waiting.length} of ${counted(living.length, "warp")} ${waiting.length === 1 ? "waits" : "wait"} at a barrier.`;
  return [
    html(
      "p",
      {},
      "Where each warp of this block is now. ",
      html("strong", {}, living.length > 0 ? verdict : "All have exited."),
    ),
    html("table", { class: block.length > 12 ? "block is-large" : "block" }, rows),
  ];
}

/** @param {Workbench} bench @param {View} view */
export const warpsPanel = (bench, { warp }) => (warp?.block ? drawBlock(bench, warp) : nothing("No warp runs."));
