// Colours PTX. The first word of a statement is an instruction, unless it is a label.

/** @typedef {{isInComment: boolean, isAtStart: boolean, isInOpcode: boolean}} Place */

export const NAME = /[A-Za-z_$%][\w$]*/;

/** @param {About} about */
export function definePtxMode(about) {
  const specials = new Set(about.specials.map(({ name }) => name));
  const mnemonics = new Set(about.instructions.map(({ name }) => name.split(".")[0]));

  /** @param {CodeMirror.StringStream} stream @param {Place} place */
  function word(stream, place) {
    const name = stream.current();
    if (place.isAtStart && stream.match(/\s*:(?!:)/)) return "def";
    if (place.isAtStart && mnemonics.has(name)) {
      Object.assign(place, { isAtStart: false, isInOpcode: true });
      return "keyword";
    }
    place.isAtStart = false;
    if (!specials.has(name) && !specials.has(name.replace(/\d+/, "#"))) return "variable";
    stream.match(/\.[xyzw]\b/);
    return "builtin";
  }

  /** @param {CodeMirror.StringStream} stream @param {Place} place */
  function token(stream, place) {
    if (place.isInComment || stream.match("/*")) {
      place.isInComment = !stream.match(/.*?\*\//);
      if (place.isInComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/(\/\/|\.loc\s).*/)) return "comment";
    if (stream.match(/\.[\w:]*/)) return place.isInOpcode ? "attribute" : "meta";
    place.isInOpcode = false;
    if (stream.eatSpace()) return null;
    if (stream.match(/"(\\.|[^"\\])*"?/)) return "string";
    if (stream.match(/@!?[\w$%]*/)) return "qualifier";
    if (stream.match(/\d[\w.]*/)) return "number";
    if (stream.match(NAME)) return word(stream, place);
    place.isAtStart = ";{}".includes(stream.next() ?? "");
    return null;
  }

  CodeMirror.defineMode("ptx", () => ({
    startState: () => ({ isInComment: false, isAtStart: true, isInOpcode: false }),
    token(stream, /** @type {Place} */ place) {
      // Directives such as `.target` end with their line.
      if (stream.sol()) Object.assign(place, { isAtStart: true, isInOpcode: false });
      return token(stream, place);
    },
    lineComment: "//",
  }));
}
