// The page's model: the user's state, and what the workers have made of it. Views read it, and listen for changes.
import { Refusal, call, messageOf, tell } from "./server.js";
import { setupOf, stateFrom } from "./state.js";
import { recall, remember } from "./storage.js";

/**
 * `opened`: all of the state is new. `edited`: the setup. `adjusted`: the rest of the state. `compiled`, `checked`,
 * `moved` and `analysed`: a reply. `status`: `problem` or `pending`. `pointed`: `pointedLine`. `passed`: a lesson.
 * @typedef {"opened" | "edited" | "adjusted" | "compiled" | "checked" | "moved" | "analysed" | "status" | "pointed" | "passed"} Topic
 */

/** How long typing must pause, in milliseconds. */
const PAUSE = { ptx: 300, cuda: 900 };
/** After an edit the run returns to where it was, unless that is further than this. */
const QUICK_MOMENTS = 10_000;

export class Workbench {
  key = "";
  state = stateFrom({});
  /** @type {Compilation | null} */ compilation = null;
  /** @type {Check | null} */ check = null;
  /** @type {View | null} */ view = null;
  /** @type {Analysis | null} */ analysis = null;
  /** Whether `view` shows the setup as it is now. */
  isFresh = false;
  problem = "";
  analysisProblem = "";
  /** Requests that are under way or wait their turn. */
  pending = 0;
  pointedLine = 0;

  #events = new EventTarget();
  /** Counts changes of the setup. Replies about an older one are dropped. */
  #edition = 0;
  /** Counts stops. Moves that were waiting at one are dropped. */
  #stops = 0;
  #isUnprepared = false;
  #needsCompiling = false;
  #wantsAnalysis = false;
  #analyses = 0;
  #timer = 0;
  /** Nothing new may start before the old workers are closed, since it takes their names. @type {Promise<unknown>} */
  #closing = Promise.resolve();
  /** @type {Promise<unknown>} */ #queue = Promise.resolve();

  /** @param {About} about */
  constructor(about) {
    this.about = about;
  }

  /** @param {Topic[]} topics @param {() => void} listener */
  on(topics, listener) {
    for (const topic of topics) this.#events.addEventListener(topic, listener);
  }

  get canCompile() {
    return this.state.cuda !== null && !this.about.whyNoCompiler;
  }

  /** Whether more is about to happen by itself. */
  get isBusy() {
    return this.pending > 0 || this.#timer !== 0 || this.#analyses > 0;
  }

  /** The line of CUDA C++ that one of the PTX comes from, or 0. @param {number | undefined} line */
  sourceOf(line) {
    return this.check?.origins?.find((origin) => origin.ptx === line)?.cuda ?? 0;
  }

  get isAtEnd() {
    return this.view !== null && this.view.hasEnded && this.view.now === this.view.latest;
  }

  /** @param {string} key @param {State} state */
  open(key, state) {
    Object.assign(this, { key, state, compilation: null, check: null, view: null });
    this.#needsCompiling = !state.ptx.includes(".loc");
    this.#invalidate();
    this.#announce("opened");
    return this.move({ how: "stay" });
  }

  /** @param {Partial<Setup> & {cuda?: string}} changes */
  edit(changes) {
    const { moment } = this.state;
    if (this.isFresh) this.state.moment = moment > QUICK_MOMENTS ? 0 : this.isAtEnd ? QUICK_MOMENTS : moment;
    Object.assign(this.state, changes);
    this.#needsCompiling ||= "cuda" in changes || "device" in changes;
    this.#invalidate();
    this.#timer = window.setTimeout(() => this.move({ how: "stay" }), "cuda" in changes ? PAUSE.cuda : PAUSE.ptx);
    this.#announce("edited");
  }

  /** @param {Partial<State>} changes */
  adjust(changes) {
    Object.assign(this.state, changes);
    this.#save();
    this.#announce("adjusted");
    if ("panel" in changes || "memory" in changes) this.move({ how: "stay" });
  }

  /** @param {Move} move */
  move(move) {
    return this.#enqueue(async (isWanted, hasRestarted) => {
      if (!(hasRestarted && move.how === "stay")) await this.#send(move, isWanted);
    });
  }

  /** To the next breakpoint or the end, and from the end once more. */
  run() {
    return this.#enqueue(async (isWanted) => {
      if (this.isAtEnd) await this.#send({ how: "go", moment: 0 }, isWanted);
      if (isWanted()) await this.#send({ how: "resume" }, isWanted);
    });
  }

  stop() {
    this.#stops += 1;
    tell("stop", "run", "compile", "check", "analyse", "lesson");
  }

  /** Shows a line in the editor. @param {number} line */
  point(line) {
    this.pointedLine = line;
    this.#announce("pointed");
  }

  /** @param {string} lesson */
  pass(lesson) {
    remember("passed", { ...recall("passed"), [lesson]: true });
    this.#announce("passed");
  }

  /** @param {string} problem */
  complain(problem) {
    this.problem = problem;
    this.#announce("status");
  }

  /** @param {Topic} topic */
  #announce(topic) {
    this.#events.dispatchEvent(new Event(topic));
  }

  #save() {
    if (!remember(this.key, this.state)) this.complain("This browser cannot keep your work. Share makes a link of it.");
  }

  #invalidate() {
    clearTimeout(this.#timer);
    if (this.pending > 0 || this.isFresh) this.#closing = tell("close", "run", "compile", "analyse");
    this.#edition += 1;
    this.#isUnprepared = this.#wantsAnalysis = true;
    Object.assign(this, { isFresh: false, analysis: null, problem: "", analysisProblem: "" });
    this.#save();
  }

  /**
   * Tasks take turns, and before each the run is brought up to date with the setup.
   * @param {(isWanted: () => boolean, hasRestarted: boolean) => Promise<void>} task
   */
  #enqueue(task) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const [edition, stops] = [this.#edition, this.#stops];
    const isWanted = () => edition === this.#edition;
    const isDue = () => isWanted() && stops === this.#stops;
    this.pending += 1;
    this.#announce("status");
    return (this.#queue = this.#queue.then(async () => {
      try {
        const restarts = this.#isUnprepared;
        if (restarts && isDue()) await this.#prepare(isWanted);
        if (this.isFresh && isDue()) await task(isWanted, restarts);
      } catch (error) {
        if (isWanted()) this.#fail(error);
      }
      this.pending -= 1;
      this.#announce("status");
    }));
  }

  /** @param {unknown} error */
  #fail(error) {
    this.problem = messageOf(error);
    const kind = error instanceof Refusal ? error.kind : "";
    if (this.isFresh && kind === "input") return;
    // The way to this moment may be what ended the worker.
    if (!this.isFresh && /limit|crash|stopped/.test(kind)) this.state.moment = 0;
    this.#isUnprepared = true;
    this.isFresh = false;
  }

  /** Compiles, checks and starts the run, as far as each succeeds. @param {() => boolean} isWanted */
  async #prepare(isWanted) {
    this.#isUnprepared = false;
    await this.#closing;
    if (this.canCompile && this.#needsCompiling) {
      /** @type {Compilation} */
      const compilation = await call("compile", "compile", { cuda: this.state.cuda, device: this.state.device });
      if (!isWanted()) return;
      this.compilation = compilation;
      this.#needsCompiling = compilation.ptx === null;
      this.state.ptx = compilation.ptx ?? this.state.ptx;
      this.#announce("compiled");
      if (compilation.ptx === null) return this.complain("The CUDA C++ does not compile.");
    }
    /** @type {Check} */
    const check = await call("check", "check", setupOf(this.state));
    if (!isWanted()) return;
    this.check = check;
    this.#announce("checked");
    const error = check.diagnostics.find(({ isError }) => isError);
    if (error) return this.complain(`Line ${error.line}: ${error.message}`);
    await this.#restart(isWanted);
  }

  /** @param {() => boolean} isWanted */
  async #restart(isWanted) {
    await call("open", "run", setupOf(this.state));
    if (isWanted()) await this.#ask({ how: "go", moment: this.state.moment, warp: this.state.warp }, isWanted);
  }

  /** The server ends workers that are idle or too many. @param {Move} move @param {() => boolean} isWanted */
  async #send(move, isWanted) {
    try {
      await this.#ask(move, isWanted);
    } catch (error) {
      if (!(error instanceof Refusal && error.kind === "gone" && isWanted())) throw error;
      await this.#restart(isWanted);
      await this.#ask(move, isWanted);
    }
  }

  /** @param {Move} move @param {() => boolean} isWanted */
  async #ask(move, isWanted) {
    const { scope, panel, memory, breakpoints, watches } = this.state;
    /** @type {View} */
    const view = await call("move", "run", { ...move, scope, panel, memory, breakpoints, watches });
    if (!isWanted()) return;
    if (move.how === "stay" && this.view) Object.assign(view, { reason: this.view.reason, writer: this.view.writer });
    Object.assign(this, { view, isFresh: true, problem: "" });
    Object.assign(this.state, { moment: view.now, warp: view.warp?.id ?? null });
    this.#save();
    this.#announce("moved");
    // Only now is it known that a second run, under the sanitizer and the profiler, will end too.
    if (view.hasEnded && this.#wantsAnalysis) this.#analyse(isWanted);
  }

  /** @param {() => boolean} isWanted */
  async #analyse(isWanted) {
    this.#wantsAnalysis = false;
    this.#analyses += 1;
    try {
      const analysis = await call("analyse", "analyse", setupOf(this.state));
      if (isWanted()) this.analysis = analysis;
    } catch (error) {
      if (isWanted()) this.analysisProblem = messageOf(error);
    }
    this.#analyses -= 1;
    this.#announce("analysed");
    this.#announce("status");
  }
}
