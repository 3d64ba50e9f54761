// A saved page's payloads are gzipped, each in an element of its own. The profile's are in base64,
// for any tool to read; the program's are in the denser base85 of server/export/base85.h.

const FIRST_DIGIT = "(".charCodeAt(0);

/** "" if the page has none of that name. */
export function payload(name: string): string {
  return document.getElementById(`profscope-${name}`)?.textContent ?? "";
}

export function unpackData(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return gunzip(bytes);
}

export function unpackProgram(base85: string): Promise<ArrayBuffer> {
  const digits = base85.replace(/\s/g, "").replaceAll("~", "<");
  const groups = Math.ceil(digits.length / 5);
  // The largest digit rounds a short last group up to the bytes that it came from.
  const padded = digits.padEnd(5 * groups, "|");
  const bytes = new DataView(new ArrayBuffer(4 * groups));
  for (let group = 0; group < groups; group++) {
    let number = 0;
    for (let at = 5 * group; at < 5 * group + 5; at++) {
      number = 85 * number + padded.charCodeAt(at) - FIRST_DIGIT;
    }
    bytes.setUint32(4 * group, number);
  }
  return gunzip(bytes.buffer.slice(0, digits.length - groups));
}

export async function programText(name: string): Promise<string> {
  return new TextDecoder().decode(await unpackProgram(payload(name)));
}

function gunzip(bytes: BlobPart): Promise<ArrayBuffer> {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}
