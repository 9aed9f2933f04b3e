// A link holds the whole state after its `#`, which a browser sends to nobody: `v1.`, and then the state's JSON,
// compressed with zlib and written in base64url.
import { VERSION, stateFrom } from "./state.js";

const MOST_MIB = 4;

/** @param {State} state */
export async function fragmentOf(state) {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Null past the limit, since a short link can unpack to gigabytes. @param {string} base64url */
async function unpack(base64url) {
  const bytes = Uint8Array.from(atob(base64url.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const reader = unpacked.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    text += part.value;
    if (text.length > MOST_MIB << 20) return reader.cancel().then(() => null);
  }
  return text;
}

/** Throws an `Error` that says what is wrong with it. @param {string} fragment */
export async function readFragment(fragment) {
  const [, version, body] = /^#v(\d+)\.([\w-]*)/.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error(`This link is of version ${version}, and needs a newer warpemu.`);
  try {
    const text = await unpack(body);
    if (text !== null) return stateFrom(JSON.parse(text));
  } catch {
    throw new Error("This link is damaged. It may have been cut short on its way.");
  }
  throw new Error(`This link holds more than the playground's ${MOST_MIB} MiB.`);
}
