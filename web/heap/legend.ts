// The charted bands, with their sizes at the picked census or at the one under the pointer.
import { formatCount, formatDuration, formatValue } from "../core/format";
import { d3 } from "../widgets/d3";
import { fill, h, svg } from "../widgets/dom";
import { openMenu } from "../widgets/menu";
import { bandMenuItems, selectedBand, toggleBand } from "./band_actions";
import type { BandColours } from "./band_colours";
import { readingDashes } from "./heap_annotations";
import { readingAt, type Band, type HeapReply, type Reading } from "./heap_reply";

/** The table lists the rest. */
const MOST_ENTRIES = 100;

interface Entry {
  element: HTMLElement;
  value: HTMLElement;
}

export class Legend {
  readonly element = h("div", { className: "heap-legend", role: "group", ariaLabel: "Legend" });
  private readonly heading = h("h3", "muted");
  private reply?: HeapReply;
  private readings: Reading[] = [];
  private entries = new Map<string, Entry>();
  private listed = "";
  private hovered: { point?: number; band?: Band } = {};

  constructor(
    private readonly colours: BandColours,
    private readonly onHover: (name: string) => void,
  ) {}

  show(reply: HeapReply, readings: Reading[]): void {
    this.reply = reply;
    this.readings = readings;
    const bands = reply.bands.slice(0, MOST_ENTRIES);
    // Entries that a live update replaced would lose clicks and the focus.
    const wanted = JSON.stringify([...readings, ...bands].map(({ name }) => name));
    if (wanted !== this.listed) {
      this.entries = new Map([
        ...readings.map(({ name }, index) => [name, readingEntry(name, index)] as const),
        ...bands.map((band) => [band.name, this.bandEntry(band)] as const),
      ]);
      fill(this.element, this.heading, ...[...this.entries.values()].map(({ element }) => element));
      this.onHover("");
    }
    this.listed = wanted;
    this.refresh();
  }

  hover(point?: number, band?: Band): void {
    this.hovered = { point, band };
    this.refresh();
  }

  /** Writes the values and colours. */
  refresh(): void {
    const { reply } = this;
    if (!reply) return;
    const { index, time, failed } = reply.censuses;
    const point = this.hovered.point ?? index.indexOf(reply.census?.index ?? -1);
    const isKnown = failed[point] === 0;
    this.heading.textContent = isKnown ? `At ${formatDuration(time[point])}` : "Peak";
    const write = (name: string, value: number | undefined) => {
      const entry = this.entries.get(name);
      if (entry) entry.value.textContent = value === undefined ? "" : formatValue(value, reply);
      return entry?.element;
    };
    for (const reading of this.readings) {
      write(reading.name, isKnown ? readingAt(reading, time[point]) : d3.max(reading.value));
    }
    for (const { name, values, other } of reply.bands) {
      const element = write(name, isKnown ? values[point] : d3.max(values));
      if (!element) continue;
      element.style.setProperty("--band", this.colours.of(name));
      element.ariaPressed = String(name === selectedBand());
      element.classList.toggle("hovered", name === this.hovered.band?.name);
      if (other) element.title = `${formatCount(reply.band_count - reply.bands.length + 1)} more`;
    }
  }

  private bandEntry(band: Band): Entry {
    const value = h("span", "number");
    const element = h(
      "button",
      { type: "button", title: band.name, onclick: () => toggleBand(band.name) },
      h("span", "swatch"),
      h("span", "ellipsis", band.name),
      value,
    );
    element.onpointerenter = () => this.onHover(band.name);
    element.onpointerleave = () => this.onHover("");
    element.oncontextmenu = (event) => {
      if (band.other) return;
      openMenu(event, [bandMenuItems(band)], band.name);
    };
    return { element, value };
  }
}

function readingEntry(name: string, index: number): Entry {
  const line = svg("path", { d: "M0 5h14", "stroke-dasharray": readingDashes(index).join(" ") });
  const value = h("span", "number");
  const sample = svg("svg", { viewBox: "0 0 14 10", "aria-hidden": "true" }, line);
  return { element: h("div", "", sample, h("span", "ellipsis", name), value), value };
}
