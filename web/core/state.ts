// All state lies in the URL: in the query string of /ui/VIEW, or in a saved page's fragment.
import { isSavedPage, pageInfo } from "../page/page_backend";

/** New values of parameters. null removes one, and an array repeats it. */
export type Changes = Record<string, string | number | string[] | null>;

export interface Navigation {
  view?: string;
  /** For small steps, such as a key press, that Back should skip. */
  replace?: boolean;
}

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

export function allParameters(): URLSearchParams {
  return new URLSearchParams(parameters);
}

export function withChanges(base: URLSearchParams, changes: Changes): URLSearchParams {
  const result = new URLSearchParams(base);
  for (const [name, change] of Object.entries(changes)) {
    result.delete(name);
    for (const value of change === null ? [] : [change].flat()) result.append(name, String(value));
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

export function navigate(changes: Changes, { view: toView, replace }: Navigation = {}): void {
  if (route(changes, toView) === route()) return;
  history[replace ? "replaceState" : "pushState"](null, "", href(changes, toView));
  readLocation();
}

/** Changes that remove every parameter. */
export function clearing(): Changes {
  return Object.fromEntries([...parameters.keys()].map((name) => [name, null]));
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
}

function readLocation(): void {
  const address = isSavedPage()
    ? (location.hash || pageInfo().fragment).replace(/^#?\/?/, "")
    : location.pathname.replace(/.*\//, "") + location.search;
  const [, name = "", search = ""] = /^([^?]*)\??(.*)$/s.exec(address) ?? [];
  view = name;
  parameters = new URLSearchParams(search);
  notifyStateChange();
}
