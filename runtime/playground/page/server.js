// Calls to the server, which hands each to a worker process. A worker's name says whose it is and what it is for.

/** @typedef {"about" | "check" | "compile" | "analyse" | "lesson" | "run"} Job */

const page = Math.random().toString(36).slice(2);

export class Refusal extends Error {
  /** @param {string} message @param {string} kind `ptx`, `input`, `limit`, `stopped`, `crash`, `gone` or `server` */
  constructor(message, kind) {
    super(message);
    this.kind = kind;
  }
}

/**
 * Throws `Refusal`.
 * @param {string} verb
 * @param {Job} job
 * @param {object} request
 * @returns {Promise<any>}
 */
export async function call(verb, job, request = {}) {
  let response;
  let text;
  try {
    response = await fetch(`api/${verb}/${page}-${job}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      keepalive: verb === "close",
    });
    text = await response.text();
  } catch {
    throw new Refusal("The playground does not answer. Start `warpemu playground` again; your work is kept.", "server");
  }
  if (!response.ok) throw new Refusal(text, "server");
  const reply = JSON.parse(text);
  if (reply.error) throw new Refusal(reply.error, reply.kind);
  return reply;
}

/**
 * `stop` cuts a worker's call short, and `close` ends it. If the server has gone, so has the worker.
 * @param {"stop" | "close"} verb
 * @param {Job[]} jobs
 */
export const tell = (verb, ...jobs) => Promise.allSettled(jobs.map((job) => call(verb, job)));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
