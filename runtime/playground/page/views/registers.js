// Registers by lane.
import { html, nothing } from "../dom.js";
import { LANES, hasLane, number } from "../words.js";
import { ValueTable } from "./row-window.js";

/** @import { Workbench } from "../workbench.js" */

const WIDE_CELL = 8;
/** With longer ones, a laptop has no room for all lanes. */
const LONGEST_SHORT_VALUE = 3;
const table = new ValueTable("registers");

/** Whether long values, such as addresses, go in equal steps from lane to lane. @param {string[]} values */
function isLongSeries(values) {
  const parts = values.map((value) => /^(?:([A-Za-z_$][\w$]*)(?:\+|$))?(\d*)$/.exec(value));
  if (values.includes("") || parts.some((part) => !part || part[1] !== parts[0]?.[1])) return false;
  const numbers = parts.map((part) => BigInt(part?.[2] ?? ""));
  const step = numbers[1] - numbers[0];
  const isEven = numbers.every((value, lane) => value === numbers[0] + step * BigInt(lane));
  return isEven && step !== 0n && values.some((value) => value.length > LONGEST_SHORT_VALUE);
}

/** Neighbours that agree share a cell, so that what is uniform stands out. @param {Register} register */
function cellsOf({ values, changed }) {
  if ((changed === 0 || LANES.every((lane) => hasLane(changed, lane))) && isLongSeries(values)) {
    const text = `${values.slice(0, 3).join(", ")} … ${values[31]}`;
    return html("td", { colspan: 32, class: changed !== 0 && "changed" }, html("span", {}, text));
  }
  const firsts = LANES.filter(
    (lane) => lane === 0 || values[lane] !== values[lane - 1] || hasLane(changed, lane) !== hasLane(changed, lane - 1),
  );
  return firsts.map((lane, index) => {
    const colspan = (firsts[index + 1] ?? 32) - lane;
    const kind = hasLane(changed, lane) ? "changed" : values[lane] === "" && "unset";
    return html("td", { colspan, class: kind }, colspan < WIDE_CELL ? values[lane] : html("span", {}, values[lane]));
  });
}

/** @param {Register[]} registers @param {number} active The lanes whose numbers stand out. */
export function registerTable(registers, active) {
  const numbers = LANES.map((lane) => html("th", { class: hasLane(active, lane) && "is-active", scope: "col" }, lane));
  /** @param {number} index */
  function make(index) {
    const register = registers[index];
    const name = html("th", { scope: "row" }, register.name, html("small", {}, register.type));
    return html("tr", { class: register.changed !== 0 && "has-changed" }, name, cellsOf(register));
  }
  return table.show(html("tr", {}, html("th", {}, "lane"), numbers), {
    keys: registers.map((register, index) => JSON.stringify([index, register])),
    make,
    wanted: registers.findIndex(({ changed }) => changed !== 0),
  });
}

/** @param {Workbench} _ @param {View} view */
export function registersPanel(_, { warp }) {
  if (!warp?.registers?.count) return nothing("No register has a value yet. Take a step.");
  const { shown, count } = warp.registers;
  return [
    registerTable(shown, warp.groups.at(0)?.lanes ?? 0),
    shown.length < count && nothing(`These are ${number(shown.length)} of ${number(count)} registers.`),
  ];
}
