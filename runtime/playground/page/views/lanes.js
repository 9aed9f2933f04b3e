// A strip of 32 lanes. Each state has a shape of its own, so that colour only helps.
import { svg } from "../dom.js";
import { lanesOf } from "../words.js";

const WIDTH = 14;
const HEIGHT = 18;

/** @param {string} name @param {number} mask @param {(x: number) => string} outline */
const shapes = (name, mask, outline) =>
  mask !== 0 &&
  svg("path", {
    class: name,
    d: lanesOf(mask)
      .map((lane) => outline(lane * WIDTH))
      .join(""),
  });

/** @param {number} x */
const square = (x) => `M${x + 2} 3h${WIDTH - 4}v${HEIGHT - 6}h${4 - WIDTH}z`;

/**
 * Lanes that run are filled, those whose guard fails are hollow, and those that are elsewhere are a line.
 * @param {{lanes: number, passing: number, live: number}} masks
 */
export function strip({ lanes, passing, live }) {
  const hasFirst = (lanes & (live & -live)) !== 0;
  const side = (live & ~lanes) === 0 ? "together" : hasFirst ? "one-way" : "other-way";
  return svg(
    "svg",
    { class: `strip ${side}`, viewBox: `0 0 ${32 * WIDTH} ${HEIGHT}`, preserveAspectRatio: "none" },
    shapes("elsewhere", live & ~lanes, (x) => `M${x + WIDTH / 2} 0v${HEIGHT}`),
    shapes("guarded", lanes & ~passing, square),
    shapes("running", passing, square),
  );
}

/** @param {Group} group */
export const nameWait = ({ wait, barrier }) =>
  ({
    none: "next to run",
    turn: "waiting while others run",
    polling: "polling",
    members: "waiting for other lanes",
    barrier: `waiting at barrier ${barrier}`,
  })[wait];
