// The search that every view shares. A bad expression leaves the last good one in force.
import { nextTask } from "./busy";
import { isOn } from "./profile";
import { errorText, query, queryIdentity } from "./query";
import type { Totals } from "./api";
import { notifyStateChange, parameter, type Changes } from "./state";

export interface Matches extends Totals {
  count: number;
  value: number;
  keys: string[];
}

export interface Search {
  /** `q` and `regex`, for a view that narrows its rows. */
  terms: Changes;
  /** Missing while nothing is searched for. */
  matches?: Matches;
  keys?: Set<string>;
  error?: string;
}

let search: Search = { terms: {} };
let identity = "";
let controller: AbortController | undefined;

export function currentSearch(): Search {
  return search;
}

export function updateSearch(): void {
  const terms = { q: parameter("q"), regex: isOn("regex") ? "t" : null };
  const wanted = terms.q && queryIdentity("search", terms);
  if (wanted === identity) return;
  identity = wanted;
  controller?.abort();
  controller = new AbortController();
  if (wanted) void runSearch(terms, controller.signal);
  else search = { terms: {} };
}

async function runSearch(terms: Changes, signal: AbortSignal): Promise<void> {
  try {
    const matches = await query<Matches>("search", terms, signal);
    // One letter may match 100,000 names: parsing, indexing and painting each get a task.
    await nextTask();
    const keys = new Set(matches.keys);
    await nextTask();
    signal.throwIfAborted();
    search = { terms, matches, keys };
  } catch (error) {
    if (signal.aborted) return;
    search = { ...search, error: errorText(error) };
  }
  notifyStateChange();
}
