// Every view, in the order of its tab. A new one is a folder and a row.
import { ActivityStrip } from "./activity/activity_strip";
import { hasTimedSamples, isTimedCounter } from "./activity/time_bins";
import type { Meta } from "./core/api";
import type { Component, ViewEntry } from "./core/view";
import { EVENTS_HELP, EventsView } from "./events/events_view";
import { SPAN_TYPE } from "./events/span_table";
import { FLAME_HELP } from "./flame/flame_graph";
import { FlameView } from "./flame/flame_view";
import { GRAPH_HELP, GraphView } from "./graph/graph_view";
import { CensusStrip } from "./heap/census_strip";
import { HEAP_HELP } from "./heap/heap_chart";
import { hasCensuses } from "./heap/heap_reply";
import { HeapView } from "./heap/heap_view";
import { HEATMAP_HELP, HeatmapView } from "./heatmap/heatmap_view";
import { LabelsView } from "./labels/labels_view";
import { PeekView } from "./peek/peek_view";
import { isHistory } from "./runs/trend_reply";
import { TREND_HELP, TrendView } from "./runs/trend_view";
import { DisasmView } from "./source/disasm_view";
import { SourceView } from "./source/source_view";
import { SymbolsView } from "./symbols/symbols_view";
import { TIMELINE_HELP, TimelineView } from "./timeline/timeline_view";
import { TopView } from "./top/top_view";
import { TREE_HELP, TreeView } from "./tree/tree_view";

const always = () => true;

export const VIEWS: ViewEntry[] = [
  {
    name: "flamegraph",
    title: "Flame graph",
    shortcut: "1",
    hasDetails: true,
    help: FLAME_HELP,
    available: always,
    create: () => new FlameView(),
  },
  {
    name: "top",
    title: "Top",
    shortcut: "2",
    hasDetails: true,
    help: [["Double-click Enter", "Open the source"]],
    available: always,
    create: () => new TopView(),
  },
  {
    name: "tree",
    title: "Call tree",
    shortcut: "t",
    hasDetails: true,
    help: TREE_HELP,
    available: always,
    create: () => new TreeView(),
  },
  {
    name: "graph",
    title: "Graph",
    shortcut: "3",
    hasDetails: true,
    help: GRAPH_HELP,
    available: always,
    create: () => new GraphView(),
  },
  {
    name: "source",
    title: "Source",
    shortcut: "4",
    hasDetails: true,
    available: (meta) => meta.has_lines,
    create: () => new SourceView(),
  },
  {
    name: "labels",
    title: "Labels",
    shortcut: "5",
    available: (meta) => meta.label_keys.length > 0,
    create: () => new LabelsView(),
  },
  {
    name: "timeline",
    title: "Timeline",
    shortcut: "6",
    hasDetails: true,
    help: TIMELINE_HELP,
    available: (meta) => hasTimedSamples(meta) || meta.has_tracks,
    create: () => new TimelineView(),
  },
  {
    name: "heatmap",
    title: "Heatmap",
    shortcut: "7",
    hasDetails: true,
    help: HEATMAP_HELP,
    available: hasTimedSamples,
    showsType: isTimedCounter,
    create: () => new HeatmapView(),
  },
  {
    name: "trend",
    title: "Trend",
    shortcut: "T",
    help: TREND_HELP,
    available: isHistory,
    isFirst: isHistory,
    create: () => new TrendView(),
  },
  {
    name: "heap",
    title: "Heap",
    shortcut: "8",
    help: HEAP_HELP,
    available: (meta) => hasCensuses(meta) || (meta.has_heap_readings && meta.run_count === 0),
    showsType: ({ gauge }) => gauge,
    isFirst: hasCensuses,
    create: () => new HeapView(),
  },
  {
    name: "events",
    title: "Events",
    shortcut: "9",
    help: EVENTS_HELP,
    available: (meta) => meta.has_events,
    isFirst: (meta) => meta.sample_count === 0 || meta.default_sample_type === SPAN_TYPE,
    create: () => new EventsView(),
  },
  { name: "peek", title: "Peek", available: always, create: () => new PeekView() },
  {
    name: "disasm",
    title: "Disassembly",
    available: (meta) => meta.has_addresses,
    create: () => new DisasmView(),
  },
  { name: "symbols", title: "Symbols", available: always, create: () => new SymbolsView() },
];

/** Components that go above every view. Each hides itself when it has nothing to show. */
export const STRIPS: (() => Component)[] = [() => new ActivityStrip(), () => new CensusStrip()];

export function findView(name: string): ViewEntry | undefined {
  return VIEWS.find((entry) => entry.name === name);
}

export function firstView(meta: Meta): ViewEntry {
  return VIEWS.find((entry) => entry.available(meta) && entry.isFirst?.(meta)) ?? VIEWS[0];
}
