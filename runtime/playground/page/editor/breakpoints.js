// Breakpoints in the PTX's gutter. They follow their lines through edits.
import { html } from "../dom.js";
import { Marks } from "./marks.js";

/** @import { Workbench } from "../workbench.js" */

/** @param {Workbench} bench @param {number} line */
export function toggleBreakpoint(bench, line) {
  const others = bench.state.breakpoints.filter((breakpoint) => breakpoint.line !== line);
  const isNew = others.length === bench.state.breakpoints.length;
  bench.adjust({ breakpoints: isNew ? [...others, { line, condition: "" }].sort((a, b) => a.line - b.line) : others });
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

  editor.on("change", (_, { from, to, text, origin }) => {
    const added = text.length - 1 - (to.line - from.line);
    if (origin === "setValue" || added === 0 || bench.state.breakpoints.length === 0) return;
    const [first, last] = [from.line + 1, to.line + 1];
    const keepsFirst = editor.getLine(from.line).slice(0, from.ch).trim() !== "";
    const breakpoints = bench.state.breakpoints.flatMap(({ line, condition }) => {
      if (line < first || (line === first && keepsFirst)) return { line, condition };
      return line < last ? [] : { line: line + added, condition };
    });
    bench.adjust({ breakpoints });
  });
}
