// The time in each kind of named interval, each with a lane that shows when.
import { functionFilter } from "../core/exact_filter";
import {
  changeClass,
  formatCount,
  formatDuration,
  formatGrowth,
  formatPlural,
} from "../core/format";
import { profileMeta, withFilter } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { navigate } from "../core/state";
import type { Component } from "../core/view";
import { zoomTo } from "../heap/censuses";
import { Surface } from "../widgets/canvas";
import { d3 } from "../widgets/d3";
import { h } from "../widgets/dom";
import { openMenu, shortcutsOf, type MenuItem } from "../widgets/menu";
import { sparkbars } from "../widgets/sparkline";
import { paintTimeAxis, type TimeScale } from "../widgets/time_axis";
import { addTimeBrush } from "../widgets/time_brush";
import { copyText } from "../widgets/toast";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import { eventSearchTerms } from "./event_search";

interface SpanRow {
  label: string;
  name: string;
  count: number;
  total: number;
  self: number;
  mean: number;
  max: number;
  before_total?: number;
  coverage: number[];
}

interface SpansReply {
  spans: SpanRow[];
  span_count: number;
  start: number;
  end: number;
}

const BUCKETS = 400;
const ROWS_OF_A_MESSAGE = 4;
export const SPAN_TYPE = "span";

export class SpanTable implements Component {
  /** For the view to put in its bar. */
  readonly count = h("span", "muted");
  private readonly table = new VirtualTable<SpanRow>({
    label: "Spans",
    empty: "No span matches.",
    columns: () => this.columns(),
    onActivate: showSpanStacks,
    keys: (row) => shortcutsOf(menuItems(row)),
    onMenu: (row, event) =>
      openMenu(
        event,
        [menuItems(row)],
        row.label === row.name ? row.name : `${row.name}, in every group`,
      ),
    onLoad: ({ count }) => {
      this.count.textContent = formatPlural(count, "kind of span", "kinds of span");
      this.element.style.setProperty("--rows", String(Math.max(count, ROWS_OF_A_MESSAGE)));
      this.axis.redraw();
    },
  });
  private readonly axis = new Surface((context) => {
    const lanes = this.table.element.querySelector("[role=columnheader]:last-child");
    if (!lanes) return;
    const { paddingLeft, paddingRight } = getComputedStyle(lanes);
    const { left, right } = lanes.getBoundingClientRect();
    const origin = this.axis.canvas.getBoundingClientRect().left;
    const [start, end] = [left + parseFloat(paddingLeft), right - parseFloat(paddingRight)];
    paintTimeAxis(context, this.scale(start - origin, end - origin), 0);
  });
  readonly element = h("section", "panel spans", this.table.element, this.axis.canvas);
  private reply?: SpansReply;

  update(): void {
    const changes = { part: "spans", buckets: BUCKETS, ...eventSearchTerms() };
    this.table.load(queryIdentity("events", changes), async (offset, limit, signal) => {
      this.reply = await query<SpansReply>("events", { ...changes, offset, limit }, signal);
      return { rows: this.reply.spans, count: this.reply.span_count };
    });
  }

  private scale(left: number, right: number): TimeScale {
    return d3.scaleLinear([this.reply?.start ?? 0, this.reply?.end ?? 1], [left, right]);
  }

  private columns(): Column<SpanRow>[] {
    const number = (title: string, cell: Column<SpanRow>["cell"], width = "76px") => ({
      title,
      width,
      isNumber: true,
      cell,
    });
    // The time outside any interval has only a total.
    const ofEach = (row: SpanRow, text: string) => row.count > 0 && text;
    const count = number("Count", (row) => ofEach(row, formatCount(row.count)), "60px");
    const isComparison = this.reply?.spans.at(0)?.before_total !== undefined;
    const numbers = isComparison
      ? [
          number("Before", (row) => formatDuration(row.before_total ?? 0)),
          number("After", (row) => formatDuration(row.total)),
          number("Change", changeCell, "140px"),
        ]
      : [
          number("Total", (row) => formatDuration(row.total)),
          number("Self", (row) => formatDuration(row.self)),
          number("Mean", (row) => ofEach(row, formatDuration(row.mean))),
          number("Max", (row) => ofEach(row, formatDuration(row.max))),
        ];
    const name = ({ label }: SpanRow) => h("span", { title: label }, label);
    return [
      { title: "Span", width: "minmax(120px, 1fr)", cell: name },
      count,
      ...numbers,
      { title: "Over time", width: "minmax(120px, 2.2fr)", cell: (row) => this.lane(row) },
    ];
  }

  private lane(row: SpanRow): HTMLElement {
    const lane = h(
      "div",
      row.count > 0 ? "span-lane" : "span-lane outside",
      sparkbars(row.coverage),
    );
    const timeAt = (x: number) => this.scale(0, lane.clientWidth).invert(x);
    const describe = (event: MouseEvent) => {
      const x = event.clientX - lane.getBoundingClientRect().left;
      const share = row.coverage.at((x / lane.clientWidth) * row.coverage.length) ?? 0;
      const around = `Around ${formatDuration(timeAt(x))}`;
      showTooltip(event, row.label, [[around, `${share}% of the time`]], "Drag to zoom");
    };
    addTimeBrush(lane, {
      onDrag: (left, right) => zoomTo([timeAt(left), timeAt(right)]),
      onHover: (event) => (event ? describe(event) : hideTooltip()),
    });
    return lane;
  }
}

function changeCell({ total, before_total: before = 0 }: SpanRow): HTMLElement {
  const amount = (total > before ? "+" : "") + formatDuration(total - before);
  // Under -runs these are sums over the runs, which nothing has tested.
  const colour = profileMeta().run_count > 0 ? "" : changeClass(total - before);
  return h("span", colour, `${amount} (${formatGrowth(before, total)})`);
}

const exactly = ({ name }: SpanRow) => functionFilter(name);

function showSpanStacks(row: SpanRow): void {
  navigate({ si: SPAN_TYPE, ...withFilter("f", exactly(row)) }, { view: "flamegraph" });
}

function menuItems(row: SpanRow): MenuItem[] {
  const narrow = (key: string) => () =>
    navigate({ si: SPAN_TYPE, ...withFilter(key, exactly(row)) });
  return [
    { label: "Keep it and the spans inside it", shortcut: "f", run: narrow("f") },
    { label: "Drop it and the spans inside it", shortcut: "d", run: narrow("i") },
    { label: "Its nesting in the flame graph", run: () => showSpanStacks(row) },
    { label: "Copy name", shortcut: "y", run: () => void copyText(row.name) },
  ];
}
