// The form for buffers, launches, textures and options.
import { button, byId, html, options, show } from "../dom.js";
import { BLANK_ROWS } from "../state.js";
import { bareName } from "../words.js";

/** @import { Workbench } from "../workbench.js" */
/** @typedef {keyof BLANK_ROWS} Table */
/** @typedef {{label: string, width: number, hint?: string, choices?: string, isRare?: boolean}} Column */

const COPY = "(copy)";

/** @type {Record<Table, {noun: string, columns: Record<string, Column>}>} */
const TABLES = {
  launches: {
    noun: "launch",
    columns: {
      kernel: { label: "Kernel", width: 10 },
      grid: { label: "Grid", width: 5, hint: "Blocks: 4, or 16x16" },
      block: { label: "Block", width: 5, hint: "Threads: 256, or 16x16" },
      args: { label: "Arguments", width: 16 },
      shared: { label: "Shared", width: 7, hint: "Bytes of dynamic shared memory", isRare: true },
      cluster: { label: "Cluster", width: 7, hint: "Blocks in a cluster", isRare: true },
      stream: { label: "Stream", width: 7, hint: "Any name. Streams run beside each other.", isRare: true },
      wait: { label: "Wait", width: 7, hint: "Events that must come first", isRare: true },
      record: { label: "Record", width: 7, hint: "An event that comes when this is done", isRare: true },
    },
  },
  buffers: {
    noun: "buffer",
    columns: {
      name: { label: "Buffer", width: 10 },
      type: {
        label: "Type",
        width: 6,
        choices: "u8 u16 u32 u64 s8 s16 s32 s64 b8 b16 b32 b64 f16 bf16 f32 f64 e4m3 e5m2 pred",
      },
      shape: { label: "Count", width: 7, hint: "1000, or 480x640" },
      fill: { label: "Values", width: 16, hint: "zeros, iota, iota:1,2, random, random:-1,1, one number or all" },
    },
  },
  images: {
    noun: "texture",
    columns: {
      name: { label: "Texture", width: 8 },
      kind: { label: "Kind", width: 8, choices: "texture surface" },
      buffer: { label: "Of buffer", width: 8 },
      filter: { label: "Filter", width: 7, choices: "point linear" },
      address: { label: "Outside", width: 7, choices: "clamp border wrap mirror" },
      coordinates: { label: "Coordinates", width: 9, choices: "texels normalized" },
    },
  },
};
const OPTIONS = { maxRegisters: "Most registers", scheduleSeed: "Schedule seed", seed: "Seed of values" };

/** @param {Row} launch */
function spell({ kernel, grid, block, args }, only = "kernel") {
  const [blocks, threads] = [grid, block].map((extent) => extent.replace(/\s*[,x]\s*/g, "×") || 1);
  return kernel === COPY ? `copy(${args})` : `${kernel || only}<<<${blocks}, ${threads}>>>(${args})`;
}

/** @param {Workbench} bench @param {Table} table @param {number} index @param {string} key */
function field(bench, table, index, key) {
  const row = bench.state[table][index];
  const { label, hint, choices } = TABLES[table].columns[key];
  const name = `${label} of ${TABLES[table].noun} ${index + 1}`;
  const common = { "aria-label": name, "data-key": name, title: hint, name: key };
  const typed = { value: row[key], spellcheck: "false", autocomplete: "off", list: key === "kernel" && "kernels" };
  const element = choices
    ? html("select", common, options(choices.split(" "), row[key]))
    : html("input", { ...common, ...typed });
  element.addEventListener("input", () => {
    row[key] = element.value;
    bench.edit({});
  });
  return html("td", {}, element);
}

/** @param {Workbench} bench @param {Table} table @param {boolean} showsAll @param {() => void} redraw */
function drawTable(bench, table, showsAll, redraw) {
  const { noun, columns } = TABLES[table];
  const rows = bench.state[table];
  const usesStreams = rows.some(({ stream }) => stream);
  /** @param {string} key */
  const isUsed = (key) => rows.some((row) => row[key]) || (usesStreams && /wait|record/.test(key));
  const shown = Object.entries(columns).filter(([key, { isRare }]) => !isRare || showsAll || isUsed(key));
  const whole = shown.reduce((width, [, column]) => width + column.width, 0);

  /** @param {string} sign @param {string} label @param {Row[]} result */
  function changer(sign, label, result) {
    const change = () => {
      bench.edit({ [table]: result });
      redraw();
    };
    return button(sign, change, { "aria-label": label, title: label, "data-key": `${sign} ${noun}` });
  }
  const head = shown.map(([, { label, width }]) => html("th", { style: `width: ${(96 * width) / whole}%` }, label));
  const add = changer("+", `Add a ${noun}`, [...rows, { ...BLANK_ROWS[table] }]);
  const body = rows.map((_, index) => {
    const fields = shown.map(([key]) => field(bench, table, index, key));
    return html(
      "tr",
      {},
      fields,
      html("td", {}, changer("×", `Remove ${noun} ${index + 1}`, rows.toSpliced(index, 1))),
    );
  });
  return html("table", {}, html("tr", {}, head, html("th", {}, add)), body);
}

/** Shows what only the module knows: its kernels, and their parameters. @param {Workbench} bench */
function describeKernels({ check, state: { launches } }) {
  const known = check?.kernels ?? [];
  const only = known.length === 1 ? bareName(known[0].name) : undefined;
  const summary = launches.map((launch) => spell(launch, only)).join("; ");
  show(byId("form-summary"), html("h2", {}, "Launch"), html("code", {}, summary));
  show(byId("kernels"), options([...known.map(({ name }) => name), COPY], ""));

  const inputs = (/** @type {string} */ key) => byId("form").querySelectorAll(`input[name=${key}]`);
  for (const input of inputs("kernel")) input.setAttribute("placeholder", only ?? "");
  inputs("args").forEach((input, index) => {
    const wanted = launches[index]?.kernel;
    const kernel = known.find(({ name }) => !wanted || name === wanted || bareName(name) === wanted);
    const hint = wanted === COPY ? "from, to" : (kernel?.parameters.join(", ") ?? "");
    for (const name of ["title", "placeholder"]) input.setAttribute(name, hint);
  });
}

/** @param {Workbench} bench @param {keyof OPTIONS} name */
function optionField(bench, name) {
  const input = html("input", { value: bench.state[name] });
  input.addEventListener("input", () => bench.edit({ [name]: input.value }));
  return html("label", {}, OPTIONS[name], input);
}

/** @param {Workbench} bench */
export function attachForm(bench) {
  let showsAll = false;
  function toggleAll() {
    showsAll = !showsAll;
    draw();
  }
  function draw() {
    const names = /** @type {(keyof OPTIONS)[]} */ (Object.keys(OPTIONS));
    const settings = names.filter((name) => showsAll || bench.state[name]).map((name) => optionField(bench, name));
    show(
      byId("form-fields"),
      drawTable(bench, "launches", showsAll, draw),
      drawTable(bench, "buffers", showsAll, draw),
      (showsAll || bench.state.images.length > 0) && drawTable(bench, "images", showsAll, draw),
      html("div", { class: "bar" }, button("All fields", toggleAll, { "aria-pressed": showsAll }), settings),
    );
    describeKernels(bench);
  }
  bench.on(["opened"], draw);
  bench.on(["checked", "edited"], () => describeKernels(bench));
}
