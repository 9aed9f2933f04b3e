// Breakpoints in the editors' gutters. They follow their lines through edits.
import { html } from "../dom.js";
import { Marks } from "./marks.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench @param {number} line */
export function toggleBreakpoint(bench, line) {
  const others = bench.state.breakpoints.filter((breakpoint) => breakpoint.line !== line);
  const isNew = others.length === bench.state.breakpoints.length;
  bench.adjust({ breakpoints: isNew ? [...others, { line, condition: "" }].sort((a, b) => a.line - b.line) : others });
}

/**
 * Where a line is after an edit, or 0 if it is gone.
 * @param {CodeMirror.Editor} editor
 * @param {CodeMirror.EditorChange} change
 * @param {number} line
 */
function lineAfter(editor, { from, to, text }, line) {
  const added = text.length - 1 - (to.line - from.line);
  const [first, last] = [from.line + 1, to.line + 1];
  const keepsFirst = editor.getLine(from.line).slice(0, from.ch).trim() !== "";
  if (added === 0 || line < first || (line === first && keepsFirst)) return line;
  return line < last ? 0 : line + added;
}

/** @param {Workbench} bench @param {CodeMirror.Editor} editor */
export function attachBreakpoints(bench, editor) {
  const marks = new Marks(editor);
  bench.on(["opened", "adjusted", "compiled"], () =>
    marks.redraw(() => {
      for (const { line, condition } of bench.state.breakpoints) {
        marks.inGutter(
          line,
          "breakpoints",
          html("span", { class: "breakpoint", title: condition }, condition ? "◆" : "●"),
        );
      }
    }),
  );
  editor.on("gutterClick", (_, index) => toggleBreakpoint(bench, index + 1));
  editor.addKeyMap({ F9: () => toggleBreakpoint(bench, editor.getCursor().line + 1) });

  editor.on("change", (_, change) => {
    if (change.origin === "setValue" || bench.state.breakpoints.length === 0) return;
    const moved = bench.state.breakpoints.map((one) => ({ ...one, line: lineAfter(editor, change, one.line) }));
    bench.adjust({ breakpoints: moved.filter(({ line }) => line > 0) });
  });
}

/** Those of CUDA C++ stand on the first PTX of their lines. @param {Workbench} bench @param {CodeMirror.Editor} editor */
export function attachCudaBreakpoints(bench, editor) {
  const marks = new Marks(editor);
  const ptxOf = (/** @type {number} */ line) => bench.check?.origins?.find(({ cuda }) => cuda === line)?.ptx ?? 0;
  const toggle = (/** @type {number} */ line) => ptxOf(line) && toggleBreakpoint(bench, ptxOf(line));
  editor.on("gutterClick", (_, index) => toggle(index + 1));
  editor.addKeyMap({ F9: () => void toggle(editor.getCursor().line + 1) });

  editor.on("change", (_, change) => {
    const breakpoints = bench.state.breakpoints.map((one) => ({
      ...one,
      cuda: lineAfter(editor, change, one.cuda ?? bench.sourceOf(one.line)),
    }));
    bench.adjust({ breakpoints });
  });
  bench.on(["checked"], () => {
    const { breakpoints } = bench.state;
    if (!bench.check?.origins || breakpoints.every(({ cuda }) => cuda === undefined)) return;
    const placed = breakpoints.map(({ line, condition, cuda }) => ({
      line: cuda === undefined ? line : ptxOf(cuda),
      condition,
    }));
    bench.adjust({ breakpoints: placed.filter(({ line }) => line > 0) });
  });
  bench.on(["opened", "adjusted", "checked"], () =>
    marks.redraw(() => {
      for (const { line, cuda } of bench.state.breakpoints) {
        marks.inGutter(cuda ?? bench.sourceOf(line), "breakpoints", html("span", { class: "breakpoint" }, "●"));
      }
    }),
  );
}
