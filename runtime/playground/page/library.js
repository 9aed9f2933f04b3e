// All that can be opened, by key: `lesson/banks`, `sample/saxpy`, `own/ptx` or `link/3`. Each keeps its own edits.
import { LESSONS } from "./lessons/lessons.js";
import { stateFrom } from "./state.js";
import { recall, remember } from "./storage.js";

const OWN = {
  buffers: [{ name: "out" }],
  launches: [{ block: "32", args: "out" }],
};

export class Library {
  /** @param {{samples: {name: string, state: object}[], starters: Record<string, string>}} bundled */
  constructor({ samples, starters }) {
    this.samples = samples;
    this.starters = starters;
  }

  /** @returns {number[]} */
  get links() {
    return recall("links") ?? [];
  }

  /** @param {string} key */
  original(key) {
    const [kind, name] = key.split("/");
    const lesson = LESSONS.find(({ id }) => kind === "lesson" && id === name);
    if (lesson) return stateFrom({ ...lesson.start, lesson: name, ptx: this.starters[`${name}.ptx`] });
    const sample = this.samples.find((one) => kind === "sample" && one.name === name);
    if (sample) return stateFrom(sample.state);
    if (key === "own/cuda") return stateFrom({ ...OWN, cuda: this.starters["own.cu"] });
    return stateFrom({ ...OWN, ptx: this.starters["own.ptx"] });
  }

  /** @param {string} key */
  saved(key) {
    const saved = recall(key);
    return saved && stateFrom(saved);
  }

  /** A link gets a key of its own, so that opening one costs no work. @param {State} state */
  addLink(state) {
    const same = this.links.find((link) => JSON.stringify(this.saved(`link/${link}`)) === JSON.stringify(state));
    const link = same ?? Math.max(0, ...this.links) + 1;
    if (same === undefined) remember("links", [...this.links, link]);
    return `link/${link}`;
  }

  /** @param {string} key */
  forget(key) {
    remember(key, null);
    remember(
      "links",
      this.links.filter((link) => `link/${link}` !== key),
    );
  }
}
