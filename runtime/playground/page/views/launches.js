// Grids and copies over time: as the tree of who launched whom, by stream, or as the device would run them.
import { button, html, nothing, toggle } from "../dom.js";
import { bareName, counted, duration, nameExtent, number } from "../words.js";
import { noAnalysis } from "./findings.js";
import { RowWindow } from "./row-window.js";

/** @import { Child } from "../dom.js" */
/** @import { Workbench } from "../workbench.js" */

const [TREE_HEIGHT, STREAM_HEIGHT] = [22, 40];
const DEEPEST_INDENT = 12;

/** The user's choice, for as long as the same thing is open. */
let choice = { key: "", chart: 0 };

/** @param {Work} work */
const nameOf = ({ name, isCopy }) => (isCopy ? "copy" : bareName(name));

/** @param {number} start @param {number} end @param {number} whole */
const extent = (start, end, whole) =>
  `left: ${(100 * start) / (whole || 1)}%; width: ${(100 * (end - start)) / (whole || 1)}%`;

const chart = html("div", { class: "scrolls timeline" });
const tracks = new RowWindow(chart);

/** @typedef {{key: unknown, label: string, indent?: number, make: () => [HTMLElement, Child]}} Track */

/** @param {Track[]} all @param {number} height @param {number | null} now As a share of the whole. */
function drawChart(all, height, now, wanted = -1) {
  const letters = Math.max(0, ...all.map(({ label, indent = 0 }) => label.length + 2 * indent));
  chart.style.cssText = `--height: ${height}px; --names: ${letters}; --now: ${now ?? 0}`;
  chart.classList.toggle("has-now", now !== null);
  /** @param {number} index */
  function make(index) {
    const [name, spans] = all[index].make();
    return html("div", { class: "lane" }, name, html("div", { class: "track" }, spans));
  }
  tracks.show({ keys: all.map(({ key, label }, index) => JSON.stringify([index, key, label])), make, height, wanted });
  return chart;
}

/** All that decides how some work is drawn. @param {View} view @param {Work} work */
const looksOf = ({ now, latest, warp }, work) => [work, latest, (work.started ?? 0) > now, work.id === warp?.id.grid];

/** Depth first. @param {Work[]} all */
function asTree(all) {
  const children = Map.groupBy(all, ({ parent }) => parent);
  const rows = [];
  const pending = (children.get(0) ?? []).map((work) => ({ work, depth: 0 })).reverse();
  for (let row = pending.pop(); row; row = pending.pop()) {
    rows.push(row);
    const depth = row.depth + 1;
    pending.push(...(children.get(row.work.id) ?? []).map((work) => ({ work, depth })).reverse());
  }
  return rows;
}

/** @param {Workbench} bench @param {View} view @param {Work} work */
const visit = (bench, { latest }, work) =>
  bench.move(work.isCopy ? { how: "go", moment: work.started ?? latest } : { how: "enter", grid: work.id });

/** @param {Workbench} bench @param {View} view @param {Work} work @param {boolean} isNamed */
function span(bench, view, work, isNamed) {
  const { id, started, ended, isCopy } = work;
  if (started === null) return null;
  const title = `${nameOf(work)}, from instruction ${number(started)}${ended === null ? "" : ` to ${number(ended)}`}`;
  return button(isNamed && !isCopy ? nameOf(work) : "", () => visit(bench, view, work), {
    class: `span ${isCopy ? "is-copy" : ""} ${started > view.now ? "is-ahead" : ""}`,
    style: extent(started, ended ?? view.latest, view.latest),
    title,
    "aria-label": title,
    "aria-current": id === view.warp?.id.grid,
    "data-key": `span ${id}`,
    tabindex: isNamed ? 0 : -1,
  });
}

/** @param {Workbench} bench @param {View} view */
function drawTree(bench, view) {
  const rows = asTree(view.work);
  /** @type {Track[]} */
  const all = rows.map(({ work, depth }) => {
    const name = `${depth > 0 ? "↳ " : ""}${nameOf(work)}`;
    const shape = work.isCopy ? "" : `<<<${nameExtent(work.grid)}, ${nameExtent(work.block)}>>>`;
    const indent = Math.min(depth, DEEPEST_INDENT);
    /** @returns {[HTMLElement, Child]} */
    function make() {
      const node = button(name, () => visit(bench, view, work), {
        class: "node",
        style: `padding-left: ${2 * indent}ch`,
        "data-key": work.id,
        "aria-current": work.id === view.warp?.id.grid,
      });
      node.append(html("small", {}, shape));
      const style = extent(work.submitted, work.started ?? view.latest, view.latest);
      return [node, [html("i", { class: "queued", style }), span(bench, view, work, false)]];
    }
    return { key: looksOf(view, work), label: `${name} ${shape}`, indent, make };
  });
  const focus = rows.findIndex(({ work }) => work.id === view.warp?.id.grid);
  return drawChart(all, TREE_HEIGHT, view.now / (view.latest || 1), focus);
}

/** The form's name for the stream of some work, if it has one. @param {Workbench} bench @param {Work} work */
function nameStream({ state, view }, work) {
  const place = view?.work.filter(({ parent }) => parent === 0).indexOf(work) ?? -1;
  return place < 0 ? work.stream : state.launches[place]?.stream || "default";
}

/** @param {Workbench} bench @param {View} view */
function drawStreams(bench, view) {
  /** @type {Track[]} */
  const all = Array.from(Map.groupBy(view.work, ({ stream }) => stream).values(), (members) => {
    const label = nameStream(bench, members[0]);
    const spans = () => members.map((work) => span(bench, view, work, true));
    const key = members.map((work) => looksOf(view, work));
    return { key, label, make: () => [html("span", { class: "node" }, label), spans()] };
  });
  return drawChart(all, STREAM_HEIGHT, view.now / (view.latest || 1));
}

/** @param {Workbench} bench */
function drawEstimate(bench) {
  if (!bench.analysis) return noAnalysis(bench);
  const { streams, seconds } = bench.analysis.timeline;
  const names = [...new Set(bench.state.launches.map(({ stream }) => stream.trim() || "default"))];
  /** @param {Timeline["streams"][0][0]} bar */
  function draw({ name, start, end }) {
    const title = `${bareName(name)}, ${duration(end - start)}`;
    return html("span", { class: "span", style: extent(start, end, seconds), title }, bareName(name));
  }
  /** @type {Track[]} */
  const all = streams.map((bars, index) => {
    const label = names[index] ?? "";
    return { key: [bars, seconds], label, make: () => [html("span", { class: "node" }, label), bars.map(draw)] };
  });
  return drawChart(all, STREAM_HEIGHT, null);
}

/** @param {Workbench} bench @param {View} view */
export function launchesPanel(bench, view) {
  const { work, workCount, hasEnded } = view;
  if (work.length === 0) return nothing("Nothing has been launched.");
  const usual = work.some(({ parent }) => parent !== 0) ? 0 : 1;
  const chosen = choice.key === bench.key ? choice.chart : usual;
  const draw = [drawTree, drawStreams, drawEstimate][chosen];
  const chooser = toggle(["Tree", "Streams", `On the ${bench.state.device}`], chosen, (index) => {
    choice = { key: bench.key, chart: index };
    bench.move({ how: "stay" });
  });

  const count = `${counted(workCount, "launch", "launches")}${hasEnded ? "" : " so far"}`;
  const estimate = draw === drawEstimate ? bench.analysis?.timeline : undefined;
  const axis = estimate
    ? `an estimate with ${counted(estimate.queues, "work queue")}: at least ${duration(estimate.seconds)} →`
    : draw !== drawEstimate && "time, in instructions run →";
  const bar = html(
    "div",
    { class: "bar" },
    chooser,
    html("span", {}, work.length < workCount ? `${number(work.length)} of ${count}` : count),
    html("span", { class: "gap" }),
    html("span", { class: "quiet" }, axis),
  );
  return [bar, draw(bench, view)];
}
