// The program's markers and messages, by time.
import { recordedTime } from "../activity/time_bins";
import { formatCount, formatPlural } from "../core/format";
import { profileMeta } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { navigate, parameter } from "../core/state";
import { formatSeconds, rangeChange, timeRange } from "../core/time_range";
import type { Component } from "../core/view";
import { pickCensus, zoomExactlyTo } from "../heap/censuses";
import { viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import { openMenu, type MenuItem } from "../widgets/menu";
import { segments } from "../widgets/segments";
import { copyText } from "../widgets/toast";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import { eventSearchTerms } from "./event_search";

interface EventRow {
  time: number;
  kind: string;
  track: string;
  text: string;
}

interface ListReply {
  events: EventRow[];
  event_count: number;
}

const KINDS: [string, string][] = [
  ["", "All"],
  ["marker", "Markers"],
  ["message", "Messages"],
];
/** Of the whole log, on each side of an event. */
const SURROUNDINGS = 0.005;
/** No browser scrolls through many more. */
const MOST_ROWS = 750_000;

const COLUMNS: Column<EventRow>[] = [
  {
    title: "Time",
    width: "110px",
    isNumber: true,
    cell: ({ time }) => `${(time / 1e9).toFixed(6)}s`,
  },
  { title: "Kind", width: "80px", cell: ({ kind }) => h("span", "muted", kind) },
  { title: "Where", width: "150px", cell: ({ track }) => h("span", "muted", track) },
  {
    title: "Event",
    width: "minmax(200px, 1fr)",
    cell: ({ text }) => h("span", { title: text }, text),
  },
];

export class EventList implements Component {
  private readonly count = h("span", "muted");
  private readonly kinds = segments(
    "Kind of event",
    KINDS,
    () => parameter("kind"),
    (kind) => navigate({ kind: kind || null }),
  );
  private readonly table = new VirtualTable<EventRow>({
    label: "Events",
    empty: whyNoEvents,
    columns: () => COLUMNS,
    onActivate: showInTimeline,
    onMenu: (row, event) =>
      openMenu(event, [menuItems(row)], `${formatSeconds(row.time)} ${row.text}`),
  });
  readonly element = h(
    "section",
    "panel",
    viewBar(h("h2", "", "Events"), this.count, h("span", "spacer"), this.kinds.element),
    this.table.element,
  );
  private narrowing = "";

  update(): void {
    const changes = { part: "list", kind: parameter("kind") || null, ...eventSearchTerms() };
    const narrowing = JSON.stringify([changes, timeRange()]);
    if (narrowing !== this.narrowing) this.table.scrollToTop();
    this.narrowing = narrowing;
    this.kinds.update();
    this.table.load(queryIdentity("events", changes), async (offset, limit, signal) => {
      const reply = await query<ListReply>("events", { ...changes, offset, limit }, signal);
      this.count.textContent = describeCount(reply.event_count);
      return { rows: reply.events, count: Math.min(reply.event_count, MOST_ROWS) };
    });
  }
}

function whyNoEvents(): string {
  const what = parameter("kind") || "marker or message";
  const when = timeRange() ? " in this time range" : "";
  if (eventSearchTerms().q) return `No ${what}${when} matches the search.`;
  return `There is no ${what}${when}.`;
}

function describeCount(count: number): string {
  const all = formatPlural(count, "event");
  if (count <= MOST_ROWS) return all;
  return `The first ${formatCount(MOST_ROWS)} of ${all}; search or zoom for the rest`;
}

function showInTimeline({ time }: EventRow): void {
  const reach = SURROUNDINGS * recordedTime();
  const around = rangeChange([time - reach, time + reach]);
  if (profileMeta().has_tracks) navigate(around, { view: "timeline" });
}

function menuItems(row: EventRow): MenuItem[] {
  const { has_tracks: hasTracks, census_count: censuses } = profileMeta();
  const [start, end] = timeRange() ?? [0, Infinity];
  return [
    hasTracks && { label: "Show in the timeline", run: () => showInTimeline(row) },
    censuses > 0 && {
      label: "The heap at this time",
      run: () => pickCensus(row.time, { view: "heap" }),
    },
    { label: "Start the time range here", run: () => zoomExactlyTo([row.time, end]) },
    { label: "End the time range here", run: () => zoomExactlyTo([start, row.time + 1]) },
    { label: "Copy text", run: () => void copyText(row.text) },
  ].filter((item) => item !== false);
}
