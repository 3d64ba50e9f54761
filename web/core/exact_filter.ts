// Filters that name one thing, in place of a regular expression. docs/api.md has their syntax.
import type { NodeName } from "./api";
import { isOn, option } from "./profile";

/** The key decides, so the name is only for the chip. */
const LONGEST_NAME = 120;

/** The options that decide which frames are one node, as the words of a filter. */
export function nodeNaming(): string {
  return [option("g") || "functions", ...["noinlines", "showcolumns"].filter(isOn)].join();
}

export function nodeFilter({ key, short }: NodeName): string {
  const letters = Array.from(short);
  const name =
    letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join("")}…` : short;
  return `?${nodeNaming()},key=${key}:${name}`;
}

export function functionFilter(name: string): string {
  return `?functions:${name}`;
}

/** Missing for a regular expression. */
export function parseExactFilter(
  expression: string,
): { words: string[]; key?: string; name: string } | undefined {
  const parts = /^\?([^:]*):(.*)$/s.exec(expression);
  if (!parts) return undefined;
  return { words: parts[1].split(","), key: /\bkey=(\w+)/.exec(parts[1])?.[1], name: parts[2] };
}

/** As a person would say it. */
export function describeFilter(expression: string): string {
  const exact = parseExactFilter(expression);
  if (exact?.words.includes("missing")) return `(no ${exact.name})`;
  if (exact) return exact.words.includes("leaf") ? `band ${exact.name}` : exact.name;
  // "^name$", or for a label "key=^value$".
  const literal = /^([^=^]+=)?\^((?:[^\\.+*?()|[\]{}^$]|\\\W|\\x2c|\\x3d)*)\$$/.exec(expression);
  if (!literal) return expression;
  const unescape = (escape: string) =>
    escape.length > 2 ? String.fromCharCode(parseInt(escape.slice(2), 16)) : escape[1];
  return (literal.at(1) ?? "") + literal[2].replace(/\\x..|\\./g, unescape);
}
