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
  workspace: unknown;
  /** In the order of their IDs, which count from 1. */
  profiles: { options: string; symbols: unknown }[];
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

async function startWorker(index: number): Promise<Worker> {
  const { profiles } = savedInfo();
  const number = profiles.length > 1 ? `-${index + 1}` : "";
  const script = new Blob([await programText("worker.js")], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(script));
  await ask(worker, {
    kind: "open",
    engine: payload("engine"),
    profile: payload(`profile${number}`),
    excerpts: payload(`excerpts${number}`),
    options: profiles[index].options,
  });
  return worker;
}

/** One for each profile that has been asked about. */
const workers: (Promise<Worker> | undefined)[] = [];
// Queries wait here and not in the worker, so that one that went stale is never begun.
let queue: Promise<unknown> = Promise.resolve();

export function queryPage(
  route: string,
  parameters: URLSearchParams,
  signal?: AbortSignal,
): Promise<unknown> {
  const index = Number(parameters.get("profile") ?? 1) - 1;
  if (route === "workspace") return Promise.resolve(savedInfo().workspace);
  if (route === "symbols") return Promise.resolve(savedInfo().profiles[index].symbols);
  const request: WorkerRequest = { kind: "view", view: route, parameters: parameters.toString() };
  const answer = queue.then(async () => {
    const worker = await (workers[index] ??= startWorker(index));
    signal?.throwIfAborted();
    const value = await ask(worker, request);
    signal?.throwIfAborted();
    return value;
  });
  queue = answer.catch(() => undefined);
  return answer;
}
