// Starts the program that WARPEMU names, and talks to it as its page would.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export const WARPEMU = process.env.WARPEMU ?? "";

export const ENDLESS = ".entry spin() {\n.reg .u32 i;\nmov.u32 i, 0;\nAGAIN:\nadd.u32 i, i, 1;\nbra AGAIN;\n}\n";

/** @param {object} setup */
export const onH100 = (setup) => ({ ...setup, device: "h100" });

export class Server {
  /** @param {import("node:child_process").ChildProcess} child @param {string} url */
  constructor(child, url) {
    this.child = child;
    this.url = url;
    this.port = Number(new URL(url).port);
  }

  /** @param {string[]} options @param {import("node:child_process").SpawnOptions} setting */
  static async start(options = [], setting = {}) {
    const command = ["playground", "--port", "0", "--no-browser", ...options];
    const child = spawn(WARPEMU, command, { ...setting, stdio: ["ignore", "pipe", "ignore"] });
    process.on("exit", () => child.kill());
    for await (const url of createInterface(child.stdout)) return new Server(child, url);
    assert.fail("the playground printed no URL");
  }

  async stop() {
    this.child.kill("SIGINT");
    assert.deepEqual(await once(this.child, "exit"), [0, null]);
  }

  /** Always to this server, whatever the headers say. @param {string} path @param {import("node:http").RequestOptions} options */
  async send(path, options = {}, body = "") {
    const sent = request({ host: "127.0.0.1", port: this.port, path, ...options });
    sent.end(body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }

  /** @param {string} path @param {string} body @param {Record<string, string>} headers */
  post(path, body, headers = {}) {
    return this.send(path, { method: "POST", headers: { "content-type": "application/json", ...headers } }, body);
  }

  /** @param {string} verb @param {object} fields @returns {Promise<any>} */
  async call(verb, fields = {}, worker = "test") {
    const { status, body } = await this.post(`/api/${verb}/${worker}`, JSON.stringify(fields));
    assert.equal(status, 200, body);
    return JSON.parse(body);
  }
}
