// A warp's access: its lanes over the sectors of global memory, or over the banks of shared memory.
import { html, svg } from "../dom.js";
import { LANES, counted, lanesOf, percent } from "../words.js";
import { BOX_HEIGHT, MARGIN, PITCH, arrow, boxes, caption, diagram, label, laneX } from "./diagram.js";

const SECTOR_BYTES = 32;
const MEMORY_TOP = 100;
const VERBS = { load: "Loads", store: "Stores", atomic: "Updates" };

/** @param {number[]} values */
const distinct = (values) => [...new Set(values)].sort((a, b) => a - b);

/** The units of `size` bytes that the lanes touch. @param {Access} access @param {number} size */
const unitsOf = ({ lanes, offsets, bytes }, size) =>
  distinct(
    lanesOf(lanes).flatMap((lane) =>
      Array.from(
        { length: Math.ceil(Math.min(bytes, 32) / size) },
        (_, index) => Math.floor(offsets[lane] / size) + index,
      ),
    ),
  );

/** @param {Access} access @param {number} lane @param {number} x */
const link = (access, lane, x, kind = "") =>
  arrow([laneX(lane), BOX_HEIGHT], [x, MEMORY_TOP], access.kind === "load" ? "up" : "down", kind);

/** @param {string} what @param {string} verdict @param {boolean} isCostly */
const summary = (what, verdict, isCostly) =>
  html("p", {}, what, " ", html("strong", { class: isCostly && "costly" }, verdict));

/** @param {Access} access */
export function drawSectors(access) {
  const sectors = unitsOf(access, SECTOR_BYTES);
  const used = unitsOf(access, 1).length;
  const isCostly = sectors.length > Math.ceil(used / SECTOR_BYTES);
  // Neighbours touch, and a gap stands for any distance.
  const gapsBefore = sectors.map((_, index) => sectors.slice(1, index + 1).filter((s, i) => s > sectors[i] + 1).length);
  const slots = sectors.length + (gapsBefore.at(-1) ?? 0) / 4;
  const width = (32 * PITCH) / Math.max(slots, 4);
  const left = (/** @type {number} */ index) => MARGIN + (index + gapsBefore[index] / 4) * width;
  const place = (/** @type {number} */ offset) =>
    left(sectors.indexOf(Math.floor(offset / SECTOR_BYTES))) +
    2 +
    ((offset % SECTOR_BYTES) * (width - 4)) / SECTOR_BYTES;
  const span = (Math.min(access.bytes, SECTOR_BYTES) * (width - 4)) / SECTOR_BYTES;
  const lanes = lanesOf(access.lanes);
  const labelEvery = Math.ceil(40 / width);

  const what = `${VERBS[access.kind]} ${counted(used, "byte")} of ${access.symbol}, in sectors of 32 bytes.`;
  const verdict = `${counted(sectors.length, "sector")}, ${percent(used, sectors.length * SECTOR_BYTES)} used.`;
  return [
    summary(what, verdict, isCostly),
    diagram(
      `${what} ${verdict}`,
      MEMORY_TOP + 54,
      boxes("lane", 0, access.lanes),
      caption(MEMORY_TOP + 16, "sector"),
      sectors.map((_, index) =>
        svg("rect", { class: "sector", x: left(index) + 1, y: MEMORY_TOP, width: width - 2, height: 32, rx: 2 }),
      ),
      distinct(lanes.map((lane) => access.offsets[lane])).map((offset) => {
        const box = { x: place(offset) + span / 16, y: MEMORY_TOP + 3, width: span * 0.875, height: 26 };
        return svg("rect", { class: isCostly ? "word costly" : "word", ...box });
      }),
      lanes.map((lane) => link(access, lane, place(access.offsets[lane]) + span / 2, isCostly ? "costly" : "")),
      caption(MEMORY_TOP + 44, "byte"),
      sectors.map(
        (sector, index) =>
          index % labelEvery === 0 &&
          label(left(index) + 1, MEMORY_TOP + 44, sector * SECTOR_BYTES - access.symbolOffset, "offset"),
      ),
    ),
  ];
}

/** @param {Access} access */
export function drawBanks(access) {
  const words = unitsOf(access, access.bankBytes);
  const stacks = LANES.map((bank) => words.filter((word) => word % 32 === bank));
  const isCostly = access.passes > access.leastPasses;
  const isCrowded = (/** @type {number} */ bank) => isCostly && stacks[bank].length > access.leastPasses;
  const deepest = Math.max(...stacks.map((stack) => stack.length));
  const height = Math.min(16, 66 / deepest);
  const top = MEMORY_TOP + BOX_HEIGHT + 3;
  const bottom = top + deepest * height;
  const bankOf = (/** @type {number} */ lane) => Math.floor(access.offsets[lane] / access.bankBytes) % 32;

  /** @param {number[]} stack @param {number} bank */
  const drawStack = (stack, bank) => [
    ...stack.flatMap((word, depth) => {
      const box = { x: laneX(bank) - PITCH / 2 + 1, y: top + depth * height, width: PITCH - 2, height: height * 0.85 };
      const index = word - Math.floor(access.symbolOffset / access.bankBytes);
      return [
        svg("rect", { class: isCrowded(bank) ? "word pale costly" : "word pale", ...box }),
        height > 12 && label(laneX(bank), box.y + box.height / 2, index, "index"),
      ];
    }),
    isCrowded(bank) && label(laneX(bank), bottom + 9, `×${stack.length}`, "alarm"),
  ];

  const what = `${VERBS[access.kind]} ${counted(words.length, "word")} of ${access.symbol}. A bank serves one at a time.`;
  const verdict = `${counted(access.passes, "pass", "passes")}: ${isCostly ? "a bank conflict" : "no conflict"}.`;
  return [
    summary(what, verdict, isCostly),
    diagram(
      `${what} ${verdict}`,
      bottom + 18,
      boxes("lane", 0, access.lanes),
      lanesOf(access.lanes).map((lane) =>
        link(access, lane, laneX(bankOf(lane)), isCrowded(bankOf(lane)) ? "costly" : ""),
      ),
      boxes(
        "bank",
        MEMORY_TOP,
        words.reduce((mask, word) => mask | (1 << (word % 32)), 0),
      ),
      caption(top + 8, "words"),
      stacks.map(drawStack),
    ),
  ];
}
