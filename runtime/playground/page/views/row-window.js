// A long list of which only the rows in sight exist, so that a step costs the same however long the list is.
import { html, reconcile } from "../dom.js";

/** Beyond each edge, so that scrolling shows no gap. */
const SPARE_ROWS = 4;

/**
 * @typedef {object} Rows
 * @property {string[]} keys One for each row, and unlike the others. A row is made anew only when its key changes.
 * @property {(index: number) => HTMLElement} make
 * @property {number} height Of each row, in pixels.
 * @property {number} [wanted] The row to bring into sight.
 */

export class RowWindow {
  /** @type {Rows} */
  #rows = { keys: [], make: () => html("div"), height: 1 };
  /** @type {Map<string, {element: HTMLElement, index: number}>} */
  #made = new Map();

  /**
   * @param {HTMLElement} scroller Its height must not depend on what it holds.
   * @param {HTMLElement} body Holds the rows: the scroller, or a table's body inside it.
   */
  constructor(scroller, body = scroller) {
    this.scroller = scroller;
    this.body = body;
    this.spacers = [0, 1].map(() => html(body === scroller ? "div" : "tr", { "aria-hidden": true }));
    scroller.addEventListener("scroll", () => this.#draw(scroller.scrollTop));
    new ResizeObserver(() => this.#draw(scroller.scrollTop)).observe(scroller);
  }

  /** It waits until the caller has put the scroller on the page. @param {Rows} rows */
  show(rows) {
    queueMicrotask(() => {
      const top = this.#reveal(rows, this.#follow(rows));
      this.#rows = rows;
      this.#draw(top);
      if (top !== this.scroller.scrollTop) this.scroller.scrollTop = top;
    });
  }

  /** Where to scroll so that the rows that remain stand still. @param {Rows} rows */
  #follow({ keys, height }) {
    const stays = [...this.#made].find(([key]) => keys.includes(key));
    return this.scroller.scrollTop + (stays ? keys.indexOf(stays[0]) - stays[1].index : 0) * height;
  }

  /** Scrolls no more than it must, so that a marker moves and not the list. @param {Rows} rows @param {number} top */
  #reveal({ keys, height, wanted = -1 }, top) {
    const room = this.scroller.clientHeight;
    if (wanted >= 0) {
      const place = wanted * height - top;
      const [least, most] = [Math.min(room / 5, 60), room - Math.min(room / 3, 100)];
      top += place - (place < 0 || place > room ? room / 3 : Math.max(least, Math.min(most, place)));
    }
    return Math.round(Math.max(0, Math.min(top, (keys.length + 1) * height - room)));
  }

  /** @param {number} top */
  #draw(top) {
    const { keys, make, height } = this.#rows;
    const end = Math.min(keys.length, Math.ceil((top + this.scroller.clientHeight) / height) + SPARE_ROWS);
    const first = Math.max(0, Math.min(end, Math.floor(top / height) - SPARE_ROWS));
    const old = this.#made;
    this.#made = new Map();
    for (let index = first; index < end; ++index) {
      this.#made.set(keys[index], { element: old.get(keys[index])?.element ?? make(index), index });
    }
    const [above, below] = this.spacers;
    above.style.height = `${first * height}px`;
    below.style.height = `${(keys.length - end) * height}px`;
    reconcile(this.body, [above, ...Array.from(this.#made.values(), ({ element }) => element), below]);
  }
}

/** A table of values, with a head that stays in sight. */
export class ValueTable {
  static #ROW_HEIGHT = 21;
  #head = html("thead");

  /** @param {string} kind */
  constructor(kind) {
    const body = html("tbody");
    const table = html("table", { class: `values ${kind}`, role: "grid" }, this.#head, body);
    this.element = html("div", { class: "scrolls", tabindex: 0 }, table);
    this.rows = new RowWindow(this.element, body);
  }

  /** @param {HTMLElement} head @param {Omit<Rows, "height">} rows */
  show(head, rows) {
    if (!head.isEqualNode(this.#head.firstChild)) this.#head.replaceChildren(head);
    this.rows.show({ ...rows, height: ValueTable.#ROW_HEIGHT });
    return this.element;
  }
}
