// The picture: one warp's 32 lanes across, and its instructions down.
import { button, byId, html, memo, nothing, show, toggle } from "../dom.js";
import { LANES, bareName, lanesOf, nameExtent, nameLanes } from "../words.js";
import { nameWait, strip } from "./lanes.js";
import { RowWindow } from "./row-window.js";

/** @import { Rows } from "./row-window.js" */
/** @import { Workbench } from "../workbench.js" */

const PAGE_ROWS = 10;
/** As picture.css has them. */
const [ROW_HEIGHT, OVERVIEW_HEIGHT] = [18, 4];

/** It changes with each step, so that a screen reader says the row. @param {View} view */
const currentId = ({ now }) => `moment-${now}`;

/** @param {Workbench} bench @param {WarpId} id @param {Work} grid */
function chooser(bench, id, grid) {
  const warps = Math.ceil((grid.block[0] * grid.block[1] * grid.block[2]) / 32);
  /** @param {"x" | "y" | "z" | "warp"} key @param {number} count */
  function field(key, count) {
    const label = key === "warp" ? "Warp" : `Block ${key}`;
    const input = html("input", { type: "number", min: 0, max: count - 1, value: id[key], required: true });
    Object.assign(input, { ariaLabel: label, disabled: count === 1 }).dataset.key = label;
    input.addEventListener("change", () => {
      if (input.reportValidity()) bench.move({ how: "visit", warp: { ...id, [key]: input.valueAsNumber } });
    });
    return input;
  }
  const axes = /** @type {const} */ (["x", "y", "z"]).slice(0, nameExtent(grid.grid).split("×").length);
  const { request } = grid;
  return [
    html("strong", { title: grid.name }, bareName(grid.name)),
    html(
      "span",
      {},
      "block",
      axes.map((axis, index) => field(axis, grid.grid[index])),
      `of ${nameExtent(grid.grid)}`,
    ),
    html("span", {}, "warp", field("warp", warps), `of ${warps}`),
    request !== null && button("↑ Parent", () => bench.move({ how: "go", moment: request })),
  ];
}

function legend() {
  const states = { runs: [1, 1], "guarded off": [1, 0], waits: [0, 0] };
  return Object.entries(states).map(([name, [lanes, passing]]) => {
    const sample = strip({ lanes, passing, live: 1 });
    sample.setAttribute("viewBox", "0 0 14 18");
    return html("span", { class: "legend" }, sample, name);
  });
}

/** @param {Workbench} bench @param {PictureRow} row */
function makeRow(bench, row) {
  const { moment, line, text, passing, depth, child } = row;
  /** @param {Event} event */
  function enter(event) {
    event.stopPropagation();
    bench.move({ how: "enter", grid: child ?? 0 });
  }
  const label = `Line ${line}, ${text}, ${nameLanes(passing)}`;
  return html(
    "div",
    { class: "row", role: "option", "aria-label": label, "data-moment": moment },
    html("span", { class: "line" }, line),
    html(
      "span",
      { class: "text", title: text, style: `--depth: ${Math.min(depth, 6)}` },
      child !== null && html("button", { class: "child", tabindex: -1, onclick: enter }, "↓ Child"),
      text,
    ),
    strip(row),
    html("span", { class: "count" }, lanesOf(passing).length),
  );
}

/** @param {WarpView} warp */
function groupRows({ groups, live }) {
  if (groups.length === 0 || (groups.length === 1 && groups[0].wait === "none")) return [];
  return groups.map((group) =>
    html(
      "div",
      { class: "row", title: `${nameLanes(group.lanes)} at line ${group.line}: ${group.text}` },
      html("span", { class: "line" }, group.line),
      html("span", { class: "wait" }, nameWait(group)),
      strip({ lanes: group.lanes, passing: group.lanes, live }),
      html("span", { class: "count" }, lanesOf(group.lanes).length),
    ),
  );
}

/** @param {Workbench} bench @param {HTMLElement} list */
function attachInput(bench, list) {
  list.addEventListener("click", ({ target }) => {
    const moment = target instanceof Element && target.closest("[data-moment]")?.getAttribute("data-moment");
    if (moment) bench.move({ how: "go", moment: Number(moment), warp: bench.view?.warp?.id });
  });
  list.addEventListener("keydown", (event) => {
    const warp = bench.view?.warp;
    if (!warp || event.defaultPrevented) return;
    /** @param {number} rows @returns {Move} */
    const skip = (rows) => {
      const row = warp.rows[Math.max(0, Math.min(warp.rows.length - 1, warp.current + rows))];
      return { how: "go", moment: row?.moment, warp: warp.id };
    };
    const child = warp.rows[warp.current]?.child;
    /** @type {Record<string, Move | undefined>} */
    const moves = {
      ArrowDown: { how: "step" },
      ArrowUp: { how: "step", backwards: true },
      PageDown: skip(PAGE_ROWS),
      PageUp: skip(-PAGE_ROWS),
      Home: { how: "finish", backwards: true },
      End: { how: "finish" },
      Enter: child ? { how: "enter", grid: child } : undefined,
    };
    const move = moves[event.key];
    if (move) event.preventDefault();
    if (move && !(event.repeat && bench.pending > 0)) bench.move(move);
  });
}

/** What stands for the rows that are not there. @param {View} view @param {WarpView} warp */
function nameEnd({ hasEnded, fault }, { hasLater, exits }) {
  if (hasLater || (!hasEnded && !exits)) return "⋮";
  return fault && !exits ? "a fault ends the run here" : "exited";
}

/** @param {Workbench} bench @param {View} view @param {WarpView} warp @returns {Rows} */
function listRows(bench, view, warp) {
  const items = [...(warp.hasEarlier ? ["⋮"] : []), ...warp.rows, nameEnd(view, warp)];
  const wanted = warp.current + Number(warp.hasEarlier);
  /** @param {number} index */
  function make(index) {
    const item = items[index];
    const row =
      typeof item === "string" ? html("div", { class: "remark", role: "option" }, item) : makeRow(bench, item);
    row.classList.toggle("is-ahead", index > wanted);
    return Object.assign(row, { ariaSelected: String(index === wanted) }, index === wanted && { id: currentId(view) });
  }
  const keys = items.map((item, index) => JSON.stringify([item, index === wanted ? view.now : index > wanted]));
  return { keys, make, wanted, height: bench.state.isOverview ? OVERVIEW_HEIGHT : ROW_HEIGHT };
}

/** @param {Workbench} bench */
export function attachPicture(bench) {
  const list = byId("rows");
  const numbers = LANES.map((lane) => html("span", {}, lane % 4 === 0 || lane === 31 ? lane : ""));
  show(
    byId("ruler"),
    html("span", { class: "line" }, "line"),
    html("span", {}, legend()),
    html("span", { class: "numbers" }, numbers),
  );
  attachInput(bench, list);
  const rows = new RowWindow(list);
  const [whose, groups] = [memo(), memo()];

  bench.on(["opened", "moved", "adjusted"], () => {
    const { view, state, key } = bench;
    const warp = view?.warp;
    const grid = view?.work.find(({ id }) => id === warp?.id.grid);
    byId("picture").classList.toggle("is-overview", state.isOverview);
    const makeBar = () => [
      ...(warp && grid ? chooser(bench, warp.id, grid) : []),
      html("span", { class: "gap" }),
      toggle(["Detail", "Overview"], Number(state.isOverview), (index) => bench.adjust({ isOverview: index === 1 })),
    ];
    show(byId("whose"), whose([key, warp?.id, grid, state.isOverview], makeBar));
    show(byId("groups"), warp && groups([warp.groups, warp.live], () => groupRows(warp)));
    list.setAttribute("aria-activedescendant", view ? currentId(view) : "");
    const empty = () => nothing("A warp's lanes appear here once the kernel can run.");
    rows.show(warp ? listRows(bench, view, warp) : { keys: ["none"], make: empty, height: ROW_HEIGHT });
  });
}
