// What the page draws into an editor.
import { html } from "../dom.js";

/** Marks that come and go together. Lines count from 1, and those that the text lacks are ignored. */
export class Marks {
  /** @type {(() => void)[]} */
  #undoings = [];
  #badges = new Set();

  /** @param {CodeMirror.Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** Removes the marks, and lets `draw` make new ones. @param {() => void} draw */
  redraw(draw) {
    this.editor.operation(() => {
      for (const undo of this.#undoings.splice(0)) undo();
      this.#badges.clear();
      draw();
    });
  }

  /** @param {number} line @param {string} name */
  shade(line, name) {
    const handle = this.#handle(line);
    if (!handle) return;
    this.editor.addLineClass(handle, "wrap", name);
    this.#undoings.push(() => this.editor.removeLineClass(handle, "wrap", name));
  }

  /** @param {number} line @param {string} gutter @param {HTMLElement} element */
  inGutter(line, gutter, element) {
    const handle = this.#handle(line);
    if (!handle) return;
    this.editor.setGutterMarker(handle, gutter, element);
    this.#undoings.push(() => this.editor.setGutterMarker(handle, gutter, null));
  }

  /** Once, after the code and before any comment. @param {number} line @param {string} kind @param {string} text */
  badge(line, kind, text) {
    const code = this.#handle(line)?.text.split("//")[0].trimEnd();
    if (code === undefined || this.#badges.has(`${line} ${text}`)) return;
    this.#badges.add(`${line} ${text}`);
    const widget = html("span", { class: `badge ${kind}` }, text);
    const mark = this.editor.setBookmark({ line: line - 1, ch: code.length }, { widget, insertLeft: true });
    this.#undoings.push(() => mark.clear());
  }

  /** Under the line. @param {number} line @param {"error" | "warning"} kind @param {string} text */
  note(line, kind, text) {
    const handle = this.#handle(Math.min(line, this.editor.lineCount()));
    if (!handle) return;
    const widget = this.editor.addLineWidget(handle, html("div", { class: `note ${kind}` }, text), { noHScroll: true });
    this.#undoings.push(() => widget.clear());
  }

  /** @param {Diagnostic} diagnostic */
  diagnose({ line, column, isError, message, suggestion }) {
    const kind = isError ? "error" : "warning";
    this.note(line, kind, suggestion ? `${message}: ${suggestion}` : message);
    const ch = Math.max(column - 1, 0);
    const length = /^[\w$%.]+/.exec(this.#handle(line)?.text.slice(ch) ?? "")?.[0].length ?? 1;
    const [from, to] = [ch, ch + length].map((at) => ({ line: line - 1, ch: at }));
    const mark = this.editor.markText(from, to, { className: `underlined ${kind}` });
    this.#undoings.push(() => mark.clear());
  }

  /** @param {number} line @returns {CodeMirror.LineHandle | undefined} */
  #handle(line) {
    return this.editor.getLineHandle(line - 1);
  }
}
