// The page's state, and what the server's workers reply. A mask has bit k for lane k, and lines count from 1.

/** One row of the form. All its fields are the user's text, which the worker judges. */
type Row = Record<string, string>;

interface WarpId {
  grid: number;
  x: number;
  y: number;
  z: number;
  warp: number;
}

/** What decides how a run goes. */
interface Setup {
  ptx: string;
  device: string;
  seed: string;
  scheduleSeed: string;
  maxRegisters: string;
  buffers: Row[];
  images: Row[];
  launches: Row[];
}

/** All that a link holds and a reload keeps. Members may be added, but never changed: see state.js. */
interface State extends Setup {
  cuda: string | null;
  lesson: string;
  /** `cuda` is a line of the C++, from an edit of that until it is compiled. */
  breakpoints: { line: number; condition: string; cuda?: number }[];
  watches: { symbol: string; index: number }[];
  scope: string;
  panel: string;
  isOverview: boolean;
  memory: { symbol: string; first: number; index: number | null; asImage: boolean };
  moment: number;
  warp: WarpId | null;
}

// The reply to `about`.

interface InstructionPage {
  name: string;
  help: string;
  example: string;
  forms: string[];
  modifiers: string[];
}

interface About {
  devices: { name: string; product: string; architecture: number }[];
  instructions: InstructionPage[];
  specials: { name: string; help: string; isVector: boolean }[];
  whyNoCompiler: string;
}

// The replies to `check` and `compile`.

interface Diagnostic {
  line: number;
  column: number;
  isError: boolean;
  message: string;
  suggestion: string;
}

interface Check {
  diagnostics: Diagnostic[];
  /** These two are missing after an error. */
  kernels?: { name: string; parameters: string[] }[];
  origins?: { ptx: number; cuda: number }[];
}

interface Compilation {
  ptx: string | null;
  messages: string;
}

// A `move` and its reply.

interface Move {
  how: "stay" | "step" | "next" | "finish" | "resume" | "go" | "enter" | "visit";
  backwards?: boolean;
  moment?: number;
  warp?: WarpId | null;
  grid?: number;
}

interface Group {
  lanes: number;
  line: number;
  text: string;
  wait: "none" | "turn" | "polling" | "members" | "barrier";
  barrier: number;
}

interface WarpState {
  id: WarpId;
  lanes: number;
  live: number;
  groups: Group[];
}

interface PictureRow {
  moment: number;
  line: number;
  text: string;
  lanes: number;
  passing: number;
  live: number;
  depth: number;
  /** The first grid that it launches. */
  child: number | null;
}

interface Register {
  name: string;
  type: string;
  /** By lane; empty where it has none. */
  values: string[];
  changed: number;
}

interface Access {
  kind: "load" | "store" | "atomic";
  space: string;
  lanes: number;
  bytes: number;
  symbol: string;
  /** These count from one place, which is aligned as banks and sectors are. */
  symbolOffset: number;
  offsets: number[];
  bankBytes: number;
  /** For shared memory, the turns that the device needs, and those that it would without a conflict. */
  passes: number;
  leastPasses: number;
}

interface WarpView extends WarpState {
  rows: PictureRow[];
  /** The row that runs next, or the number of rows. */
  current: number;
  hasEarlier: boolean;
  hasLater: boolean;
  /** Whether all lanes have left by the last row. */
  exits: boolean;
  instruction?: { sources: Register[]; access: Access | null; shuffle: number[] | null; shuffled: Register | null };
  registers?: { shown: Register[]; count: number };
  block?: WarpState[];
}

/** A grid or a copy. */
interface Work {
  id: number;
  parent: number;
  stream: string;
  name: string;
  isCopy: boolean;
  grid: number[];
  block: number[];
  request: number | null;
  submitted: number;
  started: number | null;
  ended: number | null;
}

interface MemorySymbol {
  name: string;
  type: string;
  shape: number[];
  count: number;
  space: string;
}

interface MemoryImage {
  width: number;
  height: number;
  channels: number;
  levels: string;
  low: number | null;
  high: number | null;
}

interface MemoryView {
  symbols: MemorySymbol[];
  symbol?: MemorySymbol;
  first?: number;
  page?: number;
  values?: string[];
  image?: MemoryImage;
  write?: { moment: number; lanes: number; warp?: WarpId; line?: number } | null;
}

interface Fault {
  report: string;
  line: number;
}

interface View {
  reason: "arrived" | "breakpoint" | "end-of-scope" | "end-of-run" | "interrupted";
  /** Why a breakpoint's condition makes no sense here. */
  complaint: string;
  /** At a watched element, the line that writes it, or 0 for a copy. */
  writer: number | null;
  now: number;
  latest: number;
  hasEnded: boolean;
  fault: Fault | null;
  warp: WarpView | null;
  work: Work[];
  workCount: number;
  outputBytes: number;
  memory?: MemoryView;
  output?: string;
}

// The reply to `analyse`.

interface Finding {
  kind: string;
  message: string;
  cure: string;
  count: number;
  events: { what: string; line: number; thread: string }[];
}

interface LineCounters {
  line: number;
  runs: number;
  instructions: number;
  lanes: number;
  splits: number;
  launches: number;
  globalRequests: number;
  sectors: number;
  leastSectors: number;
  sharedRequests: number;
  passes: number;
  leastPasses: number;
}

interface KernelCounters {
  name: string;
  blocksRun: number;
  threads: number;
  registers: number;
  spillBytes: number;
  sharedBytes: number;
  /** On one multiprocessor. */
  blocks: number;
  warps: number;
  mostWarps: number;
  limits: { resource: string; blocks: number }[];
  hotspots: { line: number; evidence: string; advice: string }[];
}

/** When the device would run the host's work, in seconds. Streams are in the order of their first use. */
interface Timeline {
  streams: { name: string; start: number; end: number }[][];
  seconds: number;
  queues: number;
}

interface Analysis {
  fault: Fault | null;
  findings: Finding[];
  lines: LineCounters[];
  kernels: KernelCounters[];
  timeline: Timeline;
  /** The first values of each. */
  buffers: Record<string, string[]>;
}
