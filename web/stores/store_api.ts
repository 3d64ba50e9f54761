// Questions about a Pyroscope or a Parca, which the server passes on. See docs/stores.md.
import { command } from "../core/query";

/** What a store's URL asks for. */
export interface StoreQuery {
  query: string;
  from: string;
  until: string;
}

/** `values[i]` is the total of the `step` milliseconds that begin at `from + i * step`. */
export interface StoreTotals {
  from: number;
  step: number;
  unit: string;
  values: number[];
}

/** Milliseconds since the epoch. */
export type Stretch = [from: number, until: number];

/** Whether it names a store, but no profile in it. */
export function isStoreAddress(url: string): boolean {
  return /^\s*(pyroscope|parca)(\+[\w+]*)?:\/\//i.test(url) && !/[?&]query=[^&]/.test(url);
}

export function askStore<T>(
  route: "types" | "labels" | "totals" | "open",
  address: string,
  query: StoreQuery,
  more: Record<string, string> = {},
): Promise<T> {
  const parameters = (["query", "from", "until"] as const)
    .map((name) => `${name}=${encodeURIComponent(query[name])}`)
    .join("&");
  const url = address + (address.includes("?") ? "&" : "?") + parameters;
  return command<T>(`store_${route}`, { url, ...more });
}

export function formatInstant(time: number): string {
  return new Date(time).toISOString().replace(".000", "");
}
