// Numbers as people read them, in pprof's units.
import type { Scale, Totals } from "./api";
import { option } from "./profile";

interface Unit {
  symbol: string;
  size: number;
  names: RegExp;
}

const FAMILIES: Unit[][] = [
  [
    { symbol: "ns", size: 1, names: /^(ns|nanoseconds?)$/i },
    { symbol: "µs", size: 1e3, names: /^([uµμ]s|microseconds?)$/i },
    { symbol: "ms", size: 1e6, names: /^(ms|milliseconds?)$/i },
    { symbol: "s", size: 1e9, names: /^(s|secs?|seconds?)$/i },
    { symbol: "hrs", size: 3600e9, names: /^(hrs?|hours?)$/i },
  ],
  [
    { symbol: "B", size: 1, names: /^(b|bytes?)$/i },
    { symbol: "kB", size: 2 ** 10, names: /^(kb|k(ilo)?bytes?)$/i },
    { symbol: "MB", size: 2 ** 20, names: /^(mb|m(ega)?bytes?)$/i },
    { symbol: "GB", size: 2 ** 30, names: /^(gb|g(iga)?bytes?)$/i },
    { symbol: "TB", size: 2 ** 40, names: /^(tb|t(era)?bytes?)$/i },
    { symbol: "PB", size: 2 ** 50, names: /^(pb|p(eta)?bytes?)$/i },
  ],
];

const twoPlaces = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2, useGrouping: false });
const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

function inBestUnit(amount: number, unit: string, preferred = ""): string {
  if (amount === 0) return "0";
  for (const family of FAMILIES) {
    const from = family.find(({ names }) => names.test(unit));
    if (!from) continue;
    const base = amount * from.size;
    const to =
      family.find(({ names }) => names.test(preferred)) ??
      family.filter(({ size }) => size <= Math.abs(base)).at(-1) ??
      family[0];
    return twoPlaces.format(base / to.size) + to.symbol;
  }
  return grouped.format(amount);
}

/** A value from a reply: "1.45s", "12.5MB", "1,024". */
export function formatValue(value: number, { unit, decimals }: Scale): string {
  const divisor = 10 ** decimals * (Number(option("divide_by")) || 1);
  return inBestUnit(value / divisor, unit, option("unit"));
}

/** In pixels: room for the text of any value of a reply, with a sign. Counts have no shorter unit. */
export function valueWidth(totals: Totals): number {
  const { total, whole_total: whole, before = 0, after = 0 } = totals;
  const text = formatValue(Math.max(...[total, whole, before, after].map(Math.abs)), totals);
  const commas = text.split(",").length - 1;
  return Math.ceil(8.4 * (text.length + 1) - 4 * commas);
}

/** "+1.45s" */
export function formatChange(value: number, scale: Scale): string {
  return (value > 0 ? "+" : "") + formatValue(value, scale);
}

export function formatDuration(nanoseconds: number): string {
  return inBestUnit(nanoseconds, "ns");
}

export function formatCount(count: number): string {
  return grouped.format(count);
}

/** "1 match", "2 matches" */
export function formatPlural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** How much of `total` it is, from 0 to 1. */
export function share(value: number, total: number): number {
  return total ? Math.min(1, Math.abs(value / total)) : 0;
}

export function formatPercent(value: number, total: number): string {
  const percent = total ? Math.abs((100 * value) / total) : 0;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${percent.toFixed(percent === 0 || percent >= 99.95 ? 0 : 1)}%`;
}

/** "-54%", "×12", or "new" and "gone". */
export function formatGrowth(before: number, after: number): string {
  if (before === after) return "0%";
  if (before === 0) return "new";
  if (after === 0) return "gone";
  const percent = (100 * (after - before)) / Math.abs(before);
  if (percent >= 1000 && before > 0) return `×${formatCount(Math.round(after / before))}`;
  if (after > 0 && percent < -99) return "-99%"; // what is left must not read as nothing
  const places = Math.abs(percent) < 10 ? 1 : 0;
  return `${percent > 0 ? "+" : ""}${percent.toFixed(places)}%`;
}

/** "3.15s → 1.45s (-54%)" */
export function formatComparison(before: number, after: number, scale: Scale): string {
  const sides = `${formatValue(before, scale)} → ${formatValue(after, scale)}`;
  return `${sides} (${formatGrowth(before, after)})`;
}

/** "1.45s (46.0%)" */
export function formatWithShare(value: number, totals: Scale & { total: number }): string {
  return `${formatValue(value, totals)} (${formatPercent(value, totals.total)})`;
}

const LONGEST_NAME = 700;

/** A template's name can be so long that laying it out is slow, and nobody reads it all. */
export function abridged(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name;
}

export function baseName(path: string): string {
  return path.replace(/.*[/\\]/s, "");
}

/** The CSS class that colours a change. */
export function changeClass(change: number): string {
  return change > 0 ? "grew" : change < 0 ? "shrank" : "";
}
