// Paths count from the repository's root, where `./dev lint` runs ESLint.
import js from "@eslint/js";
import globals from "globals";

/** Each would let a kernel's text become markup. */
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc", "createContextualFragment"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, CodeMirror: "readonly" } },
    rules: {
      eqeqeq: "error",
      "max-lines-per-function": ["error", 100],
      "no-eval": "error",
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
