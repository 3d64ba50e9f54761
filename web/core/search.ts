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

/** Longer than the time between the keys of a word. */
const TYPING_PAUSE_MS = 120;
const KEYS_PER_TASK = 8000;

let search: Search = { terms: {} };
let identity = "";
/** Of the search that has no answer yet. */
let unanswered: AbortController | undefined;

export function currentSearch(): Search {
  return search;
}

/** The item after `current`, going round; or the first or the last, if `current` is none of them. */
export function nextMatch(items: string[], current: string, by: 1 | -1): string | undefined {
  const at = items.indexOf(current);
  return items.at(at < 0 ? Math.min(by, 0) : (at + by) % items.length);
}

export function updateSearch(): void {
  const terms = { q: parameter("q"), regex: isOn("regex") ? "t" : null };
  const wanted = terms.q && queryIdentity("search", terms);
  if (wanted === identity) return;
  identity = wanted;
  // While typing outruns the answers, each query would only take the processor from the page.
  const delay = unanswered ? TYPING_PAUSE_MS : 0;
  unanswered?.abort();
  unanswered = wanted ? new AbortController() : undefined;
  if (unanswered) void runSearch(terms, delay, unanswered.signal);
  else search = { terms: {} };
}

async function runSearch(terms: Changes, delay: number, signal: AbortSignal): Promise<void> {
  try {
    if (delay > 0) await nextTask(delay);
    signal.throwIfAborted();
    const matches = await query<Matches>("search", terms, signal);
    search = { terms, matches, keys: await indexKeys(matches.keys, signal) };
  } catch (error) {
    if (signal.aborted) return;
    search = { ...search, error: errorText(error) };
  }
  unanswered = undefined;
  notifyStateChange();
}

/** One letter may match 100,000 names, so this shares no task with parsing or with painting. */
async function indexKeys(keys: string[], signal: AbortSignal): Promise<Set<string>> {
  const index = new Set<string>();
  for (let start = 0; ; start += KEYS_PER_TASK) {
    await nextTask();
    signal.throwIfAborted();
    if (start >= keys.length) return index;
    for (const key of keys.slice(start, start + KEYS_PER_TASK)) index.add(key);
  }
}
