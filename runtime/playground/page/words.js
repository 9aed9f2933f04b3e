// Numbers, lanes and shapes as the page spells them.

export const LANES = Array.from({ length: 32 }, (_, lane) => lane);

/** @param {number} mask @param {number} lane */
export const hasLane = (mask, lane) => ((mask >>> lane) & 1) === 1;

/** @param {number} mask */
export const lanesOf = (mask) => LANES.filter((lane) => hasLane(mask, lane));

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** @param {number} value */
export const number = (value) => plain.format(value);

/** `12K` @param {number} value */
export const shortNumber = (value) => compact.format(value);

/** @param {number} part @param {number} whole */
export const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;

/** @param {number} count @param {string} noun @param {string} plural */
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

/** `lanes 0–7, 9`, or only their number where that would be long. @param {number} mask */
export function nameLanes(mask) {
  const lanes = lanesOf(mask);
  const firsts = lanes.filter((lane) => !lanes.includes(lane - 1));
  const lasts = lanes.filter((lane) => !lanes.includes(lane + 1));
  if (firsts.length === 0 || firsts.length > 3) return counted(lanes.length, "lane");
  const runs = firsts.map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`));
  return `${lanes.length === 1 ? "lane" : "lanes"} ${runs.join(", ")}`;
}

/** `16×16` for 16, 16 and 1. @param {number[]} extents */
export const nameExtent = (extents) => extents.join("×").replace(/(×1)+$/, "");

/** @param {WarpId} id */
export const nameWarp = (id) => `block ${[id.x, id.y, id.z].join(",").replace(/(,0)+$/, "")}, warp ${id.warp}`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A C++ kernel's name without its parameters. @param {string} name */
export const bareName = (name) => name.replace(/\(.*/, "");

/** A report's first line, without the place that it starts with. @param {string} report */
export const headline = (report) => report.split("\n")[0].replace(/^.*?error: /, "");

/** `12.5 µs` @param {number} seconds */
export function duration(seconds) {
  const power = Math.max(0, Math.min(3, Math.ceil(-Math.log10(seconds) / 3)));
  return `${number(seconds * 1000 ** power)} ${["s", "ms", "µs", "ns"][power]}`;
}
