// A saved page's payloads are gzipped, then encoded in base64, each in an element of its own.

/** "" if the page has none of that name. */
export function payload(name: string): string {
  return document.getElementById(`profscope-${name}`)?.textContent ?? "";
}

export async function unpack(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

export async function payloadText(name: string): Promise<string> {
  return new TextDecoder().decode(await unpack(payload(name)));
}
