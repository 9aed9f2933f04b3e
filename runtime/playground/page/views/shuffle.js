// A shuffle: an arrow to each lane, from the lane whose value it takes.
import { html } from "../dom.js";
import { counted, lanesOf } from "../words.js";
import { BOX_HEIGHT, arrow, boxes, caption, diagram, label, laneX } from "./diagram.js";

const GAP = 96;
const LETTER = 6;

/** @param {number[]} sources @param {number} mask @param {Register | null} register */
export function drawShuffle(sources, mask, register) {
  const lanes = lanesOf(mask);
  const values = register?.values ?? [];
  const longest = Math.max(0, ...values.map((value) => value.length));
  const isUpright = longest <= 3;
  const room = isUpright ? 18 : longest * LETTER + 8;
  const [upper, lower] = [room + BOX_HEIGHT, room + BOX_HEIGHT + GAP];
  const below = lower + BOX_HEIGHT + room / 2;
  /** @param {number} lane @param {number} y @param {number} source */
  const value = (lane, y, source) => label(laneX(lane), y, values[source] ?? "", isUpright ? "value" : "value turned");

  const keeping = lanes.filter((lane) => sources[lane] === lane).length;
  const summary =
    `${counted(lanes.length - keeping, "lane takes", "lanes take")} another lane's value, with no memory between` +
    (keeping > 0 ? `; ${counted(keeping, "keeps its", "keep their")} own.` : ".");
  return [
    html("p", {}, summary),
    diagram(
      lanes.map((lane) => `lane ${lane} from ${sources[lane]}`).join(", "),
      lower + BOX_HEIGHT + room,
      caption(room / 2, "offers"),
      lanes.map((lane) => value(lane, room / 2, lane)),
      boxes("lane", room, mask),
      lanes.map((lane) =>
        arrow([laneX(sources[lane]), upper], [laneX(lane), lower], "down", sources[lane] === lane ? "is-idle" : ""),
      ),
      boxes("lane", lower, mask),
      caption(below, "gets"),
      lanes.map((lane) => value(lane, below, sources[lane])),
    ),
  ];
}
