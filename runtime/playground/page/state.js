// The stored form of the page's state. Links and saved work of version 1 must open for ever, so a new member needs a
// default here, and any other change a new version.

export const VERSION = 1;

/** The fields of the form's rows, with their defaults. */
export const BLANK_ROWS = {
  buffers: { name: "", type: "u32", shape: "32", fill: "zeros" },
  images: { name: "", kind: "texture", buffer: "", filter: "point", address: "clamp", coordinates: "texels" },
  launches: { kernel: "", grid: "1", block: "1", args: "", shared: "", cluster: "", stream: "", wait: "", record: "" },
};

/** @param {unknown} value */
const text = (value, otherwise = "") => (typeof value === "string" ? value : otherwise);

/** @param {unknown} value */
const count = (value) => (typeof value === "number" && Number.isSafeInteger(value) && value >= 0 ? value : 0);

/** @param {unknown} value @returns {any[]} */
const list = (value) => (Array.isArray(value) ? value.map(Object) : []);

/** @param {unknown} value @param {Row} blank */
const rows = (value, blank) =>
  list(value).map((row) =>
    Object.fromEntries(Object.entries(blank).map(([key, usual]) => [key, text(row[key], usual)])),
  );

/**
 * A whole state from any value, so that the rest of the page can trust its types.
 * @param {any} given
 * @returns {State}
 */
export function stateFrom(given) {
  const { memory, warp } = given;
  return {
    ptx: text(given.ptx),
    cuda: typeof given.cuda === "string" ? given.cuda : null,
    device: text(given.device, "h100"),
    seed: text(given.seed),
    scheduleSeed: text(given.scheduleSeed),
    maxRegisters: text(given.maxRegisters),
    buffers: rows(given.buffers, BLANK_ROWS.buffers),
    images: rows(given.images, BLANK_ROWS.images),
    launches: rows(given.launches, BLANK_ROWS.launches),
    lesson: text(given.lesson),
    breakpoints: list(given.breakpoints).map((one) => ({ line: count(one.line), condition: text(one.condition) })),
    watches: list(given.watches).map((one) => ({ symbol: text(one.symbol), index: count(one.index) })),
    scope: text(given.scope, "warp"),
    panel: text(given.panel, "instruction"),
    isOverview: given.isOverview === true,
    memory: {
      symbol: text(memory?.symbol),
      first: count(memory?.first),
      index: typeof memory?.index === "number" ? count(memory.index) : null,
      asImage: memory?.asImage === true,
    },
    moment: count(given.moment),
    warp: warp
      ? { grid: count(warp.grid), x: count(warp.x), y: count(warp.y), z: count(warp.z), warp: count(warp.warp) }
      : null,
  };
}

/** @param {State} state @returns {Setup} */
export function setupOf({ ptx, device, seed, scheduleSeed, maxRegisters, buffers, images, launches }) {
  return { ptx, device, seed, scheduleSeed, maxRegisters, buffers, images, launches };
}
