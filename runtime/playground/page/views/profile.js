// The profiler's counters, and how many of each kernel's warps fit on a multiprocessor.
import { html } from "../dom.js";
import { bareName, counted, number, percent, sum } from "../words.js";
import { lineLink, noAnalysis } from "./findings.js";

/** @import { Workbench } from "../workbench.js" */

/** What a line's counters say, if anything. @param {LineCounters} counters */
export function remarkOn(counters) {
  const { launches, splits, globalRequests, sectors, leastSectors, sharedRequests, passes, leastPasses } = counters;
  if (launches > 0) return { text: counted(launches, "launch", "launches"), isCostly: false };
  if (splits > 0) return { text: `diverges ${number(splits)}×`, isCostly: true };
  if (globalRequests > 0)
    return { text: counted(sectors / globalRequests, "sector"), isCostly: sectors > 1.5 * leastSectors };
  if (sharedRequests > 0)
    return { text: counted(passes / sharedRequests, "pass", "passes"), isCostly: passes > leastPasses };
  return null;
}

/** @param {LineCounters[]} lines @param {keyof LineCounters} counter */
export const total = (lines, counter) => sum(lines.map((line) => line[counter]));

/** Those of several lines as one's. @param {LineCounters[]} lines */
export function together(lines) {
  const names = /** @type {(keyof LineCounters)[]} */ (Object.keys(lines[0]));
  return { ...lines[0], ...Object.fromEntries(names.map((name) => [name, total(lines, name)])) };
}

/** @param {LineCounters[]} lines */
function figures(lines) {
  const of = (/** @type {keyof LineCounters} */ counter) => total(lines, counter);
  const all = {
    "warp instructions": of("instructions"),
    "lanes of 32 active": of("lanes") / of("instructions"),
    "divergent branches": of("splits"),
    "sectors a request": of("sectors") / of("globalRequests"),
    "bank conflicts": of("passes") - of("leastPasses"),
  };
  const figure = (/** @type {[string, number]} */ [name, value]) =>
    html("div", {}, html("strong", {}, Number.isNaN(value) ? "–" : number(value)), name);
  return html("div", { class: "figures" }, Object.entries(all).map(figure));
}

/** @param {KernelCounters} kernel */
function occupancy({ name, threads, registers, spillBytes, sharedBytes, blocks, warps, mostWarps, limits }) {
  const warpsInBlock = Math.ceil(threads / 32);
  const slots = Array.from({ length: mostWarps }, (_, slot) =>
    html("i", { class: slot < warps && (Math.floor(slot / warpsInBlock) % 2 ? "taken odd" : "taken") }),
  );
  const widest = Math.max(1, ...limits.map((limit) => limit.blocks));
  const bars = limits.map((limit) => [
    html("span", {}, `By ${limit.resource === "blocks" ? "slots" : limit.resource}`),
    html("i", { class: limit.blocks === blocks && "binds", style: `width: ${percent(limit.blocks, widest)}` }),
    html("span", {}, counted(limit.blocks, "block"), limit.blocks === blocks && html("strong", {}, " ◂ limit")),
  ]);
  const needs = [
    `${threads} threads a block`,
    `about ${registers} registers a thread`,
    sharedBytes > 0 && `${number(sharedBytes)} bytes shared`,
    spillBytes > 0 && `${number(spillBytes)} bytes spilled`,
  ];
  return html(
    "article",
    { class: "occupancy" },
    html(
      "h3",
      {},
      html("code", {}, bareName(name)),
      `${percent(warps, mostWarps)} occupancy`,
      html("small", {}, needs.filter(Boolean).join(", ")),
    ),
    html("figure", {}, html("div", { class: "slots" }, slots), `${warps} of a multiprocessor's ${mostWarps} warps`),
    html("div", { class: "limits" }, bars),
  );
}

/** @param {Workbench} bench */
export function profilePanel(bench) {
  if (!bench.analysis) return noAnalysis(bench);
  const { lines, kernels } = bench.analysis;
  const remarks = kernels
    .flatMap(({ hotspots }) => hotspots)
    .map(({ line, evidence, advice }) =>
      html("p", { class: "hotspot" }, lineLink(bench, line), html("strong", {}, `${evidence}. `), advice),
    );
  return [figures(lines), ...remarks, ...kernels.map(occupancy)];
}
