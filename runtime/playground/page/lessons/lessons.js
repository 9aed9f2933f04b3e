// The ten lessons. Each starts from the kernel in the .ptx file of its id.
import { total } from "../views/profile.js";
import { sum } from "../words.js";

/**
 * @typedef {{text: string, isMet: (analysis: Analysis) => boolean}} Goal
 * @typedef {object} Lesson
 * @property {string} id
 * @property {string} title
 * @property {string[]} text
 * @property {string} task
 * @property {string} hint
 * @property {object} start Part of a state.
 * @property {string} [opensAt] Part of the instruction to show first.
 * @property {boolean} [needsForm]
 * @property {Goal[]} goals
 */

/** @param {number} count @param {(index: number) => number} element */
const table = (count, element) => Array.from({ length: count }, (_, index) => element(index));

/** The buffer `in`, and its element `i`. @param {string} shape */
const input = (shape) => ({ name: "in", shape, fill: "iota:5,3" });
const inputAt = (/** @type {number} */ i) => 5 + 3 * i;

/** @param {string} text @param {number[]} values @returns {Goal} */
const gives = (text, values) => ({
  text,
  isMet: ({ buffers }) => values.every((value, index) => Number(buffers.out[index]) === value),
});

/** @type {Goal} */
const IS_CLEAN = { text: "The sanitizer finds nothing", isMet: ({ findings }) => findings.length === 0 };

/** @type {Goal} */
const IS_COALESCED = {
  text: "Every sector is used in full",
  isMet: ({ lines }) => total(lines, "sectors") === total(lines, "leastSectors"),
};

const ROW_LENGTHS = [150, 20, 256, 70];

/** @type {Lesson[]} */
export const LESSONS = [
  {
    id: "threads",
    title: "Threads and warps",
    text: [
      `A launch runs one kernel in a grid of blocks of threads. Each block runs as warps: 32 threads, called lanes, that
      take every instruction together. The picture shows one warp, with its lanes across and time down.`,
      `Press Step, and watch the registers fill. Then choose warp 1: a block of 40 threads leaves it only 8 lanes.`,
    ],
    task: "All three blocks write the same 40 elements. Make thread `i` of the whole grid write `out[i]`, if `i < n`.",
    hint: "The index is `%ctaid.x * %ntid.x + %tid.x`. Then `setp.ge.u32 beyond, i, n;` and `@beyond ret;`",
    start: {
      buffers: [{ name: "out", shape: "100" }],
      launches: [{ grid: "3", block: "40", args: "out, 100" }],
      panel: "registers",
    },
    opensAt: "ld.param.u64",
    goals: [
      gives(
        "`out[i]` is i² for all 100 elements",
        table(100, (i) => i * i),
      ),
    ],
  },
  {
    id: "divergence",
    title: "Divergence",
    text: [
      `A warp runs one instruction at a time. When its lanes disagree about a branch, it runs one side while the other
      lanes wait, and then the other side. They reconverge where the paths meet, having paid for both.`,
      `A guard, as in \`@odd add\`, switches lanes off for one instruction, and needs no branch.`,
    ],
    task: "Compute the same, but keep the warp together.",
    hint: "Remove both branches. Put `@odd` before each instruction of one side, and `@!odd` before the other's.",
    start: {
      buffers: [input("32"), { name: "out" }],
      launches: [{ block: "32", args: "in, out" }],
      panel: "registers",
    },
    opensAt: "add.u32 x, x, 7",
    goals: [
      gives(
        "`out` is as before",
        table(32, inputAt).map((x) => (x % 2 ? (3 * x + 1) ** 2 : x / 2 + 7)),
      ),
      { text: "No branch diverges", isMet: ({ lines }) => total(lines, "splits") === 0 },
    ],
  },
  {
    id: "coalescing",
    title: "Coalescing",
    text: [
      `Global memory moves in sectors of 32 bytes. The addresses of a warp's lanes coalesce into as few sectors as hold
      them: four, if they are 32 neighbouring words.`,
      `Here each thread doubles eight neighbouring elements. That suits a CPU, but it puts every lane in another sector.`,
    ],
    task: "Share out the elements so that neighbouring lanes take neighbouring ones.",
    hint: "In round `k`, let a thread take element `32 * k + thread`.",
    start: {
      buffers: [input("256"), { name: "out", shape: "256" }],
      launches: [{ block: "32", args: "in, out" }],
    },
    opensAt: "ld.global",
    goals: [
      gives(
        "`out` is twice `in`",
        table(256, (i) => 2 * inputAt(i)),
      ),
      IS_COALESCED,
    ],
  },
  {
    id: "barriers",
    title: "Shared memory and barriers",
    text: [
      `The threads of a block can pass values through its shared memory. But its warps run in any order: here warp 0
      reads what warp 3 has not yet written.`,
      `\`bar.sync 0;\` holds each warp until the whole block has arrived. Once it is in, press Play to watch them gather.`,
    ],
    task: "Make this kernel reverse its 128 elements, whichever warp runs first.",
    hint: "All must have stored before any loads.",
    start: {
      buffers: [input("128"), { name: "out", shape: "128" }],
      launches: [{ block: "128", args: "in, out" }],
      panel: "warps",
      scope: "block",
    },
    opensAt: "ld.shared",
    goals: [
      gives(
        "`out` is `in` reversed",
        table(128, (i) => inputAt(127 - i)),
      ),
      { text: "It goes through shared memory", isMet: ({ lines }) => total(lines, "sharedRequests") >= 8 },
      IS_CLEAN,
    ],
  },
  {
    id: "banks",
    title: "Banks",
    text: [
      `Shared memory has 32 banks, and word \`w\` lies in bank \`w % 32\`. A bank serves one word at a time, so lanes that
      want different words of one bank take turns.`,
      `This transpose writes a tile by rows and reads it by columns. With rows of 32 words, a column lies in one bank.`,
    ],
    task: "Lay out the tile so that a column lies in 32 banks.",
    hint: "Give each row 33 words: in the declaration, and in both indices into the tile.",
    start: {
      buffers: [input("32x32"), { name: "out", shape: "32x32" }],
      launches: [{ block: "32x32", args: "in, out" }],
    },
    opensAt: "ld.shared",
    goals: [
      gives(
        "`out` is `in` transposed",
        table(1024, (i) => inputAt(32 * (i % 32) + (i >> 5))),
      ),
      { text: "No bank conflicts", isMet: ({ lines }) => total(lines, "passes") === total(lines, "leastPasses") },
      IS_COALESCED,
      IS_CLEAN,
    ],
  },
  {
    id: "shuffles",
    title: "Shuffles",
    text: [
      `The lanes of a warp can read each other's registers, with no memory and no barrier. With \`shfl.sync.down\` and a
      distance of 16, lane \`k\` gets the value of lane \`k + 16\`.`,
      `Adding what it gets folds 32 values into 16 sums. The next round folds those into 8.`,
    ],
    task: "Fold on, until lane 0 holds the sum of all 32.",
    hint: "Three more rounds, at distances 4, 2 and 1.",
    start: { buffers: [input("32"), { name: "out", shape: "1" }], launches: [{ block: "32", args: "in, out" }] },
    opensAt: "shfl",
    goals: [
      gives("`out[0]` is the sum of `in`", [sum(table(32, inputAt))]),
      {
        text: "Only one load and one store touch memory",
        isMet: ({ lines }) => total(lines, "globalRequests") === 2 && total(lines, "sharedRequests") === 0,
      },
    ],
  },
  {
    id: "atomics",
    title: "Atomics and races",
    text: [
      `To count, each thread here loads a bin, adds one and stores it. Lanes that share a bin all load the same old count,
      so all but one of their updates are lost. That is a race, and the sanitizer marks it even when the result is right.`,
      `\`atom\` and \`red\` load, change and store as one indivisible step. \`atom\` also gives the old value.`,
    ],
    task: "Count the 128 values by their last digit, and lose none.",
    hint: "`red.global.add.u32 [address], 1;` replaces three instructions.",
    start: {
      buffers: [input("128"), { name: "out", shape: "10" }],
      launches: [{ grid: "2", block: "64", args: "in, out" }],
      panel: "findings",
    },
    opensAt: "st.global",
    goals: [
      gives(
        "The counts are right",
        table(10, (bin) => table(128, inputAt).filter((x) => x % 10 === bin).length),
      ),
      IS_CLEAN,
    ],
  },
  {
    id: "occupancy",
    title: "Registers and occupancy",
    text: [
      `A multiprocessor hides waiting by switching among the warps that it holds. Its registers, its shared memory and its
      slots for blocks limit how many those are, and the share that is filled is the occupancy.`,
      `This kernel loads 16 wide values before it adds any. The count of registers is warpemu's; a GPU's compiler may differ.`,
    ],
    task: "Fill an H100's multiprocessor. That takes both another block size and fewer registers.",
    hint: "Launch 1 block of 64 threads, under Launch. Then add each pair as soon as it is loaded.",
    start: {
      buffers: [
        { ...input("1024"), type: "u64" },
        { name: "out", type: "u64", shape: "64" },
      ],
      launches: [{ grid: "2", block: "32", args: "in, out" }],
      panel: "profile",
    },
    goals: [
      gives(
        "`out` has the 64 sums",
        table(64, (i) => sum(table(8, (k) => inputAt(128 * k + 2 * i) + inputAt(128 * k + 2 * i + 1)))),
      ),
      {
        text: "Occupancy is 100%",
        isMet: ({ kernels }) => kernels.every(({ warps, mostWarps }) => warps === mostWarps),
      },
      { text: "Nothing spills", isMet: ({ kernels }) => kernels.every(({ spillBytes }) => spillBytes === 0) },
    ],
  },
  {
    id: "nesting",
    title: "Nested launches",
    text: [
      `A kernel can launch kernels, and so fit a grid to work that it has only just found. Here each of four threads reads
      the length of a row, and launches a child grid to fill it.`,
      `Click a child in the tree, or Child in the picture, to follow it. Parent leads back.`,
    ],
    task: "Each child has one block of 64 threads, so long rows are cut short. Launch as many blocks as the row needs.",
    hint: "That is `(length + 63) / 64` blocks. `launch` takes a register for its grid.",
    start: {
      buffers: [
        { name: "lengths", shape: "4", fill: ROW_LENGTHS.join(", ") },
        { name: "out", shape: "4x256" },
      ],
      launches: [{ kernel: "parent", block: "4", args: "lengths, out" }],
      panel: "launches",
    },
    opensAt: "launch",
    goals: [
      gives(
        "Each row counts up to its length",
        table(1024, (i) => (i % 256 < ROW_LENGTHS[i >> 8] ? (i % 256) + 1 : 0)),
      ),
      {
        text: "The children have just the 10 blocks that it takes",
        isMet: ({ kernels }) => kernels.some(({ name, blocksRun }) => name === "fill_row" && blocksRun === 10),
      },
    ],
  },
  {
    id: "streams",
    title: "Streams",
    text: [
      `Launches in one stream run in order. Those in different streams may overlap, in any order, unless one waits for an
      event that the other records. Here two independent kernels queue in one stream, and a third adds their results.`,
    ],
    task: "Let `squares` and `cubes` overlap, and keep `combine` after both.",
    hint: "Give `cubes` the stream `two` and let it record `done`. Let `combine` wait for `done`.",
    start: {
      buffers: ["a", "b", "out"].map((name) => ({ name, shape: "256" })),
      launches: [
        { kernel: "squares", args: "a" },
        { kernel: "cubes", args: "b" },
        { kernel: "combine", args: "a, b, out" },
      ].map((launch) => ({ ...launch, grid: "8", block: "32", stream: "one" })),
      panel: "launches",
    },
    needsForm: true,
    goals: [
      gives(
        "`out[i]` is i² + i³",
        table(256, (i) => i ** 2 + i ** 3),
      ),
      {
        text: "The first two overlap",
        isMet({ timeline }) {
          const [a, b] = ["squares", "cubes"].map((kernel) =>
            timeline.streams.flat().find(({ name }) => name === kernel),
          );
          return Boolean(a && b && a.start < b.end && b.start < a.end);
        },
      },
      IS_CLEAN,
    ],
  },
];
