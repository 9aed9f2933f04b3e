// What the drawings of shuffles and accesses share: a row of 32 boxes, and curves between rows.
import { svg } from "../dom.js";
import { LANES, hasLane } from "../words.js";

/** @import { Child } from "../dom.js" */

export const MARGIN = 56;
export const PITCH = 22;
export const BOX_HEIGHT = 20;

/** The middle of a lane's box. @param {number} lane */
export const laneX = (lane) => MARGIN + (lane + 0.5) * PITCH;

/** @param {number} x @param {number} y @param {string | number} text */
export const label = (x, y, text, kind = "") => svg("text", { x, y, class: kind }, text);

/** In the margin. @param {number} y @param {string} text */
export const caption = (y, text) => label(MARGIN - 6, y, text, "caption");

/** @param {string} name @param {number} top @param {number} mask The boxes that take part. */
export const boxes = (name, top, mask) => [
  caption(top + BOX_HEIGHT / 2, name),
  ...LANES.map((lane) =>
    svg(
      "g",
      { class: hasLane(mask, lane) ? "box" : "box is-idle" },
      svg("rect", { x: MARGIN + lane * PITCH + 1, y: top, width: PITCH - 2, height: BOX_HEIGHT, rx: 3 }),
      label(laneX(lane), top + BOX_HEIGHT / 2, lane),
    ),
  ),
];

/**
 * Between a point above and one below, with a head at either end.
 * @param {[number, number]} above
 * @param {[number, number]} below
 * @param {"up" | "down"} head
 */
export function arrow([x0, y0], [x1, y1], head, kind = "") {
  const [top, bottom] = [y0 + 7, y1 - 7];
  const bend = (bottom - top) / 3;
  const curve = `M${x0} ${y0 + 2}V${top}C${x0} ${top + bend} ${x1} ${bottom - bend} ${x1} ${bottom}V${y1 - 2}`;
  const tip = head === "up" ? `M${x0} ${y0}l3 6h-6z` : `M${x1} ${y1}l3-6h-6z`;
  return svg("g", { class: `arrow ${kind}` }, svg("path", { d: curve }), svg("path", { class: "head", d: tip }));
}

/** @param {string} description @param {number} height @param {Child[]} parts */
export const diagram = (description, height, ...parts) =>
  svg(
    "svg",
    { class: "diagram", role: "img", "aria-label": description, viewBox: `0 0 ${MARGIN + 32 * PITCH + 8} ${height}` },
    ...parts,
  );
