// The one way to ask for numbers. HTTP answers, or in a saved page the engine in a worker.
import { isSavedPage, queryPage } from "../page/page_backend";
import { whileBusy } from "./busy";
import { connection } from "./connection";
import { engineParameters, profileVersion } from "./profile";
import { withChanges, type Changes } from "./state";

/** Asks a view of the API, with the options in force and `changes` over them. */
export function query<T>(view: string, changes: Changes = {}, signal?: AbortSignal): Promise<T> {
  return queryAlone(view, withChanges(engineParameters(), changes), signal);
}

/** Asks with these parameters and no others. */
export async function queryAlone<T>(
  view: string,
  parameters: URLSearchParams,
  signal?: AbortSignal,
): Promise<T> {
  const reply = await whileBusy(
    isSavedPage()
      ? queryPage(view, parameters, signal).then(withoutError)
      : fetchJson(apiUrl(view, parameters), { signal }),
  );
  signal?.throwIfAborted();
  return reply as T;
}

/** Equal for two queries that have the same answer. */
export function queryIdentity(view: string, changes: Changes): string {
  return `${profileVersion()} ${apiUrl(view, withChanges(engineParameters(), changes))}`;
}

/** Has the server do something. */
export function command<T>(
  route: string,
  changes: Changes = {},
  body?: BodyInit,
  signal?: AbortSignal,
): Promise<T> {
  const url = apiUrl(route, withChanges(new URLSearchParams(), changes));
  return whileBusy(fetchJson(url, { method: "POST", body, signal })) as Promise<T>;
}

export function apiUrl(route: string, parameters: URLSearchParams): string {
  return `../api/v1/${route}?${parameters.toString()}`;
}

export async function fetchJson(url: string, request: RequestInit = {}): Promise<unknown> {
  // Browsers log each 400 as an error, which a half-typed expression is not.
  const response = await fetchOk(url, { ...request, headers: { "X-Error-Status": "200" } });
  const isJson = response.headers.get("Content-Type")?.includes("json");
  return isJson ? withoutError(await response.json()) : undefined;
}

/** Fails with the server's own message. */
export async function fetchOk(url: string, request: RequestInit = {}): Promise<Response> {
  const headers = new Headers(request.headers);
  headers.set("X-Profscope-Server", connection.serverId);
  const response = await fetch(url, { ...request, headers }).catch((error: unknown) => {
    request.signal?.throwIfAborted();
    connection.hasLostReply = true;
    throw new Error("The server does not answer. Is profscope still running?", { cause: error });
  });
  if (response.ok) return response;
  // From a proxy that could not reach the server.
  if (response.status >= 502) connection.hasLostReply = true;
  const text = await response.text();
  if (text.startsWith("{")) withoutError(JSON.parse(text));
  throw new Error(text || `${response.status} ${response.statusText}`);
}

function withoutError(reply: unknown): unknown {
  const { error } = reply as { error?: string };
  if (error) throw new Error(error);
  return reply;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
