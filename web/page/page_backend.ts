// Answers the API in a saved page, from the payloads that server/export/page.cpp wrote.

import type { WorkerReply, WorkerRequest } from "./messages";
import { payload, programText } from "./payload";

export interface PageInfo {
  /** The view and filters that the page opens on, such as "/top?f=parse"; or "". */
  fragment: string;
  licences: string;
  /** What the page leaves out, as sentences. */
  omitted: string[];
}

interface SavedInfo extends PageInfo {
  options: string;
  workspace: unknown;
  symbols: unknown;
}

let info: SavedInfo | undefined;

function savedInfo(): SavedInfo {
  return (info ??= JSON.parse(payload("info")) as SavedInfo);
}

export function isSavedPage(): boolean {
  return document.getElementById("profscope-info") !== null;
}

export function pageInfo(): PageInfo {
  return savedInfo();
}

export function pageScriptText(name: "viz-global.js"): Promise<string> {
  return programText(name);
}

function ask(worker: Worker, request: WorkerRequest): Promise<unknown> {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<WorkerReply>) => {
      if ("error" in data) reject(new Error(data.error));
      else resolve(data.value);
    };
    worker.onerror = (event) => {
      reject(new Error(event.message));
    };
    worker.postMessage(request);
  });
}

async function startWorker(): Promise<Worker> {
  const script = new Blob([await programText("worker.js")], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(script));
  await ask(worker, {
    kind: "open",
    engine: payload("engine"),
    profile: payload("profile"),
    excerpts: payload("excerpts"),
    options: savedInfo().options,
  });
  return worker;
}

let started: Promise<Worker> | undefined;
// Queries wait here and not in the worker, so that one that went stale is never begun.
let queue: Promise<unknown> = Promise.resolve();

export function queryPage(
  route: string,
  parameters: URLSearchParams,
  signal?: AbortSignal,
): Promise<unknown> {
  if (route === "workspace" || route === "symbols") return Promise.resolve(savedInfo()[route]);
  const request: WorkerRequest = { kind: "view", view: route, parameters: parameters.toString() };
  const answer = queue.then(async () => {
    const worker = await (started ??= startWorker());
    signal?.throwIfAborted();
    const value = await ask(worker, request);
    signal?.throwIfAborted();
    return value;
  });
  queue = answer.catch(() => undefined);
  return answer;
}
