// The worker of a saved page: it holds the profile, and answers views off the main thread.

import { Engine } from "./engine";
import type { OpenRequest, WorkerReply, WorkerRequest } from "./messages";
import { unpackData, unpackProgram } from "./payload";

let saved: OpenRequest;
let engine: Engine | undefined;

async function open(): Promise<Engine> {
  const [module, profile] = await Promise.all([
    unpackProgram(saved.engine).then((bytes) => WebAssembly.compile(bytes)),
    unpackData(saved.profile),
  ]);
  const opened = await Engine.start(module);
  opened.call("loadProfile", profile);
  opened.call("loadOptions", saved.options);
  if (saved.excerpts) opened.call("loadExcerpts", await unpackData(saved.excerpts));
  return opened;
}

async function answer(request: WorkerRequest): Promise<WorkerReply> {
  try {
    if (request.kind === "open") saved = request;
    engine ??= await open();
    if (request.kind === "open") return { value: null };
    const json = engine.call("answerView", `${request.view}?${request.parameters}`);
    return { value: JSON.parse(json) };
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) return { error: (error as Error).message };
    engine = undefined; // its memory is in no known state, so the next query starts afresh
    return {
      error:
        `this page could not answer (${error.message}), most likely for lack of memory; ` +
        "profscope -http=: FILE opens it with no such limit",
    };
  }
}

onmessage = ({ data }: MessageEvent<WorkerRequest>) => {
  void answer(data).then((reply) => {
    postMessage(reply);
  });
};
