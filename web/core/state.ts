// All state lies in the URL: in the query string of /ui/VIEW, or in a saved page's fragment.
import { isSavedPage, pageInfo } from "../page/page_backend";

/** New values of parameters. null removes one, and an array repeats it. */
export type Changes = Record<string, string | number | string[] | null>;

export interface Navigation {
  view?: string;
  /** For small steps, such as a key press, that Back should skip. */
  replace?: boolean;
  /** Navigations in a row with the same gesture, such as the letters of a word, are one step. */
  gesture?: object;
}

// A key that is held down would pass the rate at which browsers refuse to change the URL.
const MOST_WRITES = 40;
const WRITE_PERIOD_MS = 5000;
let recentWrites = 0;
let isLocationBehind = false;

let lastGesture: object | undefined;

const listeners: (() => void)[] = [];
let view = "";
let parameters = new URLSearchParams();

export function currentView(): string {
  return view;
}

/** "" if it is not there. */
export function parameter(name: string): string {
  return parameters.get(name) ?? "";
}

export function parameterValues(name: string): string[] {
  return parameters.getAll(name);
}

export function allParameters(): URLSearchParams {
  return new URLSearchParams(parameters);
}

export function withChanges(base: URLSearchParams, changes: Changes): URLSearchParams {
  const result = new URLSearchParams(base);
  for (const [name, change] of Object.entries(changes)) {
    const values = change === null ? [] : [change].flat().map(String);
    // Moving it to the end would make a step for Back out of no change.
    if (JSON.stringify(values) === JSON.stringify(result.getAll(name))) continue;
    result.delete(name);
    for (const value of values) result.append(name, value);
  }
  return result;
}

/** "top?f=parse" */
export function route(changes: Changes = {}, toView = view): string {
  const search = withChanges(parameters, changes).toString();
  return search ? `${toView}?${search}` : toView;
}

/** The relative URL that `navigate` would go to. */
export function href(changes: Changes, toView = view): string {
  return (isSavedPage() ? "#/" : "./") + route(changes, toView);
}

export function navigate(changes: Changes, how: Navigation = {}): void {
  const { view: toView, gesture } = how;
  if (route(changes, toView) === route()) return;
  const replace = how.replace ?? (gesture !== undefined && gesture === lastGesture);
  if (!replace) lastGesture = gesture;
  if (!replace && isLocationBehind) writeLocation("replaceState");
  view = toView ?? view;
  parameters = withChanges(parameters, changes);
  if (replace && recentWrites >= MOST_WRITES) isLocationBehind = true;
  else writeLocation(replace ? "replaceState" : "pushState");
  notifyStateChange();
}

function writeLocation(method: "pushState" | "replaceState"): void {
  history[method](null, "", href({}));
  isLocationBehind = false;
  recentWrites++;
  setTimeout(() => {
    recentWrites--;
    if (isLocationBehind) writeLocation("replaceState");
  }, WRITE_PERIOD_MS);
}

/** Changes that remove every parameter. */
export function clearing(): Changes {
  return Object.fromEntries([...parameters.keys()].map((name) => [name, null]));
}

/** Changes that set these parameters. */
export function changesOf(wanted: URLSearchParams): Changes {
  return Object.fromEntries([...wanted.keys()].map((name) => [name, wanted.getAll(name)]));
}

export function onStateChange(listener: () => void): void {
  listeners.push(listener);
}

/** Has everything draw again, for a change that the URL does not show. */
export function notifyStateChange(): void {
  for (const listener of listeners) listener();
}

export function watchLocation(): void {
  addEventListener("popstate", readLocation);
  readLocation();
  if (isSavedPage()) writeLocation("replaceState");
}

function readLocation(): void {
  const address = isSavedPage()
    ? (location.hash || pageInfo().fragment).replace(/^#?\/?/, "")
    : location.pathname.replace(/.*\//, "") + location.search;
  const [, name = "", search = ""] = /^([^?]*)\??(.*)$/s.exec(address) ?? [];
  view = name;
  lastGesture = undefined;
  isLocationBehind = false;
  parameters = new URLSearchParams(search);
  notifyStateChange();
}
