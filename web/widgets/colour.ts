// Fills for the current theme. The theme's text colour is legible on all of them.
import { d3 } from "./d3";
import { isDark, themeToken } from "./theme";

// Paul Tol's "light" scheme, which colour-blind people can tell apart.
const CATEGORIES = [
  "#ee8866",
  "#77aadd",
  "#eedd88",
  "#44bb99",
  "#ffaabb",
  "#99ddff",
  "#bbcc33",
  "#aaaa00",
];

const mixtures = new Map<string, string>();

/** `amount` of the way from one colour to another, in steps that keep the cache small. */
export function mix(from: string, to: string, amount: number): string {
  const step = Math.round(amount * 50);
  const key = `${from}${to}${step}`;
  let mixture = mixtures.get(key);
  if (!mixture) mixtures.set(key, (mixture = d3.interpolateRgb(from, to)(step / 50)));
  return mixture;
}

/** The colour of a series or a band. Those of later rounds through the palette are paler. */
export function categoryColour(index: number, muted = false): string {
  const round = Math.floor(index / CATEGORIES.length) % 3;
  const strength = (isDark() ? 0.5 - 0.08 * round : 0.9 - 0.18 * round) * (muted ? 0.55 : 1);
  const colour = CATEGORIES[index % CATEGORIES.length];
  return mix(muted ? themeToken("chrome") : themeToken("surface"), colour, strength);
}

/** The same name always has the same colour. Library code is `muted`. */
export function nameColour(name: string, muted = false): string {
  let hash = 2166136261;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
  return categoryColour((hash >>> 8) % (2 * CATEGORIES.length), muted);
}

/** Orange for growth and blue for shrinkage, deeper the larger the relative change. */
export function changeColour(before: number, after: number): string {
  const change = (after - before) / (Math.max(Math.abs(before), Math.abs(after)) || 1);
  const pole = themeToken(change > 0 ? "grew-fill" : "shrank-fill");
  return mix(themeToken("neutral-fill"), pole, Math.min(1, Math.abs(change)) ** 0.8);
}

/** From the background at 0 to the hottest at 1. */
export function heatColour(fraction: number): string {
  return mix(themeToken("surface"), themeToken("grew-fill"), Math.sqrt(fraction));
}
