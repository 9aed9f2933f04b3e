// A buffer or a variable as a table or an image, and who last wrote an element.
import { button, html, memo, nothing, select, toggle } from "../dom.js";
import { nameLanes, nameWarp, number } from "../words.js";
import { ValueTable } from "./row-window.js";

/** @import { Workbench } from "../workbench.js" */

/** From dark to light, so that the order of values does not rest on hue. */
const RAMP = [
  [20, 16, 60],
  [44, 84, 170],
  [24, 160, 160],
  [170, 214, 90],
  [255, 248, 200],
];
const NO_NUMBER = 255;
const WIDEST_ROW = 64;

const table = new ValueTable("elements");
const [lastBar, lastImage] = [memo(), memo()];

/** What the table showed at the moment before this one, to mark changes. */
let last = { page: "", now: -1, values: [""], before: [""] };

/** @param {number} level */
function colourOf(level) {
  if (level === NO_NUMBER) return [220, 40, 120];
  const place = (level / NO_NUMBER) * (RAMP.length - 1);
  const [low, high] = RAMP.slice(Math.floor(place));
  return low.map((part, index) => part + (high[index] - part) * (place % 1));
}

/** @param {MemoryImage} image @param {string} name */
function drawImage({ width, height, channels, levels, low, high }, name) {
  const pixels = new ImageData(width, height);
  const palette = Array.from({ length: 256 }, (_, level) => colourOf(level));
  const digit = (/** @type {number} */ at) => (levels.charCodeAt(at) & 15) + (levels.charCodeAt(at) >> 6) * 9;
  const level = (/** @type {number} */ at) => 16 * digit(2 * at) + digit(2 * at + 1);
  pixels.data.fill(255);
  for (let at = 0; at < width * height; ++at) {
    for (let part = 0; part < 3; ++part) {
      pixels.data[4 * at + part] = channels === 1 ? palette[level(at)][part] : level(3 * at + part);
    }
  }
  const canvas = html("canvas", { width, height, role: "img", "aria-label": `${name} as an image` });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  const style = `background: linear-gradient(to top, ${RAMP.map((colour) => `rgb(${colour})`)})`;
  const end = (/** @type {number | null} */ value) =>
    html("span", {}, value === null ? "" : Number(value.toPrecision(5)));
  const scale = html("div", { class: "scale" }, end(high), html("i", { style }), end(low));
  return html("div", { class: "image" }, canvas, channels === 1 && scale);
}

/** @param {MemorySymbol} symbol @param {string[]} values */
function columnsFor({ shape, count }, values) {
  const row = shape.at(-1) ?? 1;
  if (shape.length > 1 && row > 4 && row <= WIDEST_ROW) return row;
  return Math.min(count, Math.max(...values.map((value) => value.length)) > 5 ? 8 : 16);
}

/** @param {Workbench} bench @param {View} view @param {MemorySymbol} symbol @param {string[]} values @param {number} first */
function drawTable(bench, view, symbol, values, first) {
  const page = `${bench.key} ${symbol.name} ${first}`;
  const before = last.page !== page ? values : last.now === view.now ? last.before : last.values;
  last = { page, now: view.now, values, before };

  const { memory } = bench.state;
  const columns = columnsFor(symbol, values);
  /** @param {number} at */
  const choose = (at) =>
    at >= 0 && at < values.length && bench.adjust({ memory: { ...memory, symbol: symbol.name, index: first + at } });
  const chosen = memory.index === null ? -1 : memory.index - first;
  table.element.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || event.defaultPrevented) return;
    event.preventDefault();
    choose(chosen < 0 ? 0 : chosen + step);
  };
  table.element.onclick = ({ target }) => target instanceof HTMLElement && choose(Number(target.dataset.at));

  const cells = values.map((value, at) => ({ at, value, isChanged: value !== before[at], isChosen: at === chosen }));
  const rows = [...Map.groupBy(cells, ({ at }) => Math.floor(at / columns)).values()];
  /** @param {number} row */
  function make(row) {
    const made = rows[row].map(({ at, value, isChanged, isChosen }) =>
      html("td", { class: isChanged && "changed", "aria-selected": isChosen, "data-at": at }, value),
    );
    return html("tr", {}, html("th", { scope: "row" }, first + row * columns), made);
  }
  const offsets = rows[0].map(({ at }) => html("th", { scope: "col" }, `+${at}`));
  return table.show(html("tr", {}, html("th"), offsets), {
    keys: rows.map((row) => page + JSON.stringify(row)),
    make,
    wanted: Math.floor(chosen / columns),
  });
}

/** @param {Workbench} bench @param {string} symbol @param {MemoryView["write"]} write */
function describeWrite(bench, symbol, write) {
  const { memory, watches } = bench.state;
  const { index } = memory;
  if (write === undefined || index === null)
    return html("p", { class: "quiet" }, "Choose an element to see who wrote it.");
  const writer = write?.warp ? `line ${write.line}: ${nameWarp(write.warp)}, ${nameLanes(write.lanes)}` : "a copy";
  const others = watches.filter((watch) => watch.symbol !== symbol || watch.index !== index);
  const isWatched = others.length < watches.length;
  const watch = () => bench.adjust({ watches: isWatched ? others : [...others, { symbol, index }], memory });
  return html(
    "p",
    { class: "bar" },
    html(
      "span",
      {},
      html("code", {}, `${symbol}[${index}]`),
      write ? ` was last written by ${writer}.` : " has not been written.",
    ),
    write && button("Go there", () => bench.move({ how: "go", moment: write.moment })),
    button("Watch", watch, { "aria-pressed": isWatched }),
  );
}

/** @param {Workbench} bench @param {View} view */
export function memoryPanel(bench, view) {
  const { symbols = [], symbol, first = 0, page = 0, values = [], image, write } = view.memory ?? {};
  if (!symbol) return nothing("There is no buffer and no variable.");
  /** @param {Partial<State["memory"]>} changes */
  const change = (changes) =>
    bench.adjust({ memory: { ...bench.state.memory, symbol: symbol.name, index: null, ...changes } });
  const choices = symbols.map(({ name, space, type, shape }) => [
    name,
    `${name}: ${space} ${type} [${shape.join("×") || 1}]`,
  ]);
  const makeBar = () =>
    html(
      "div",
      { class: "bar" },
      select("Buffer", choices, symbol.name, (name) => change({ symbol: name, first: 0 })),
      toggle(["Table", "Image"], Number(Boolean(image)), (index) => change({ asImage: index === 1 })),
      !image &&
        symbol.count > page && [
          button("‹", () => change({ first: Math.max(0, first - page) }), {
            disabled: first === 0,
            "aria-label": "Earlier",
          }),
          html("input", {
            type: "number",
            value: first,
            "aria-label": "First element",
            "data-key": "first",
            onchange: ({ target }) => change({ first: Math.max(0, Math.trunc(target.valueAsNumber || 0)) }),
          }),
          `of ${number(symbol.count)}`,
          button("›", () => change({ first: first + page }), {
            disabled: first + page >= symbol.count,
            "aria-label": "Later",
          }),
        ],
    );
  const bar = lastBar([symbols, symbol, first, !image], makeBar);
  if (image) return [bar, lastImage([image, symbol], () => drawImage(image, symbol.name))];
  if (values.length === 0) return [bar, nothing("It is empty.")];
  return [bar, drawTable(bench, view, symbol, values, first), describeWrite(bench, symbol.name, write)];
}
