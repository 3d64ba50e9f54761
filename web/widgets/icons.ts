import { svg } from "./dom";

// Strokes on a grid of 16.
const PATHS = {
  chevron: "M4.5 6.5 8 10l3.5-3.5",
  close: "M4.5 4.5l7 7m0-7-7 7",
  copy: "M5.5 5.5h8v8h-8zM3.5 10.5h-1v-8h8v1",
  download: "M8 2.5v8M4.5 7.5 8 10.5l3.5-3M3 13.5h10",
  edit: "M3 13l.5-3 7-7 2.5 2.5-7 7z",
  filter: "M2.5 3.5h11l-4.25 5v4.5l-2.5-1.5v-3z",
  help: "M5.75 6a2.25 2.25 0 1 1 3.5 1.9C8.5 8.4 8 8.8 8 9.75M8 12.4v.1",
  info: "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12M8 7.5V11M8 5v.1",
  logo: "M2 3.5h12M2 8h5M10.5 8H12M2 12.5h2.5",
  minus: "M3.5 8h9",
  more: "M3.5 8h.1M8 8h.1M12.5 8h.1",
  options: "M2.5 5h11M2.5 11h11M6 3v4M10 9v4",
  pane: "M2.5 3h11v10h-11zM10 3v10",
  plus: "M3.5 8h9M8 3.5v9",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9M10.5 10.5l3 3",
  star: "M4 2.5h8v11l-4-3-4 3z",
  theme: "M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a5.25 5.25 0 0 0 7 7",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const attributes = { class: `icon icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}

export function faviconUrl(): string {
  const stroke = { stroke: "#e8742c", "stroke-width": 3, "stroke-linecap": "round" };
  const logo = svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: PATHS.logo, ...stroke }));
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(logo))}`;
}
