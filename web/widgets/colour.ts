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

// One's own code is warm and libraries are cool, which no kind of colour blindness confuses.
// Within each, packages differ in lightness as well as hue.
const PACKAGE_FILLS = {
  light: {
    own: ["#f6cf65", "#f5a091", "#f9ae6f", "#ece08e", "#f5b9c8", "#fbcfa6", "#e2b778", "#d9d271"],
    library: [
      "#a9dad6",
      "#bfd3f0",
      "#cfc9f0",
      "#c4e6f5",
      "#b9dfc1",
      "#ccd3de",
      "#9fc3ea",
      "#ddd0ec",
    ],
  },
  dark: {
    own: ["#86660f", "#a0463b", "#a2531a", "#6f6a1f", "#91425b", "#8a5a35", "#75521c", "#5f6a19"],
    library: [
      "#245c5c",
      "#33496b",
      "#48447c",
      "#29586f",
      "#33573f",
      "#414a59",
      "#2c5590",
      "#554069",
    ],
  },
};

const MIX_STEPS = 50;
/** Nested, since a flame graph asks for each box, and joining a key would take most of the time. */
const mixtures: Partial<Record<string, Partial<Record<string, (string | undefined)[]>>>> = {};

/** `amount` of the way from one colour to another, in steps that keep the cache small. */
export function mix(from: string, to: string, amount: number): string {
  const step = Math.round(amount * MIX_STEPS);
  const steps = ((mixtures[from] ??= {})[to] ??= []);
  return (steps[step] ??= d3.interpolateRgb(from, to)(step / MIX_STEPS));
}

/** The colour of a series or a band. Those of later rounds through the palette are paler. */
export function categoryColour(index: number): string {
  const round = Math.floor(index / CATEGORIES.length) % 3;
  const strength = isDark() ? 0.5 - 0.08 * round : 0.9 - 0.18 * round;
  const colour = CATEGORIES[index % CATEGORIES.length];
  return mix(themeToken("surface"), colour, strength);
}

/** The same name always has the same colour. */
export function nameColour(name: string, isLibrary = false, dark = isDark()): string {
  let hash = 2166136261;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
  const fills = PACKAGE_FILLS[dark ? "dark" : "light"][isLibrary ? "library" : "own"];
  return fills[(hash >>> 8) % fills.length];
}

/** Orange for growth and blue for shrinkage, deeper the larger the relative change. */
export function changeColour(before: number, after: number): string {
  const change = (after - before) / (Math.max(Math.abs(before), Math.abs(after)) || 1);
  const pole = themeToken(change > 0 ? "grew-fill" : "shrank-fill");
  return mix(themeToken("neutral-fill"), pole, Math.min(1, Math.abs(change)) ** 0.8);
}
