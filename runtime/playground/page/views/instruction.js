// The instruction that runs next: a drawing where there is one, and otherwise its help and its operands.
import { html, nothing, prose } from "../dom.js";
import { pagesFor } from "../editor/assistance.js";
import { nameLanes } from "../words.js";
import { drawBanks, drawSectors } from "./access.js";
import { registerTable } from "./registers.js";
import { drawShuffle } from "./shuffle.js";
import { drawBlock } from "./warps.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench @param {View} view */
export function instructionPanel(bench, { warp }) {
  const row = warp?.rows[warp.current];
  if (!warp?.instruction || !row) return nothing("This warp has nothing more to run. Click a row of the picture.");
  const { sources, access, shuffle, shuffled } = warp.instruction;
  const opcode = row.text.replace(/^@\S+\s+/, "").split(" ")[0];
  const heading = html(
    "h3",
    {},
    html("code", {}, row.text),
    html("small", {}, `line ${row.line}, ${nameLanes(row.passing)}`),
  );

  if (shuffle) return [heading, ...drawShuffle(shuffle, row.passing, shuffled)];
  if (access?.space === "global") return [heading, ...drawSectors(access)];
  if (access?.space === "shared") return [heading, ...drawBanks(access)];
  if (/^bar(rier)?\.(?!warp)/.test(opcode)) return [heading, ...drawBlock(bench, warp)];
  const unchanged = sources.map((source) => ({ ...source, changed: 0 }));
  return [
    heading,
    html("p", {}, prose(pagesFor(bench.about, opcode).at(0)?.help ?? "")),
    sources.length > 0 && registerTable(unchanged, row.passing),
  ];
}
