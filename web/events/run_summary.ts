// Where the capabilities and threads spent their time.
import { Feed } from "../core/feed";
import { formatCount, formatDuration, formatPercent, share } from "../core/format";
import type { Component } from "../core/view";
import { fill, h, withShare, type Child } from "../widgets/dom";

interface SummaryReply {
  elapsed: number;
  mutator: number;
  gc: number;
  capabilities: { name: string; running: number; gc: number; idle: number }[];
  generations: { generation: string; count: number; total: number; mean: number; max: number }[];
  threads: { id: string; name: string; running: number; blocked: number }[];
  thread_count: number;
  sparks: { name: string; value: number }[];
}

/** [CSS class, nanoseconds] */
type Part = [string, number];

export class RunSummary implements Component {
  readonly element = h("aside", { className: "run-summary", ariaLabel: "Summary", hidden: true });
  private readonly feed = new Feed<SummaryReply>(this.element, (reply) => {
    this.element.hidden = reply.elapsed === 0 && reply.thread_count === 0;
    fill(this.element, reply.elapsed > 0 && wallTime(reply), ...tables(reply));
  });

  update(): void {
    this.feed.load("events", { part: "summary" });
  }
}

function wallTime({ elapsed, mutator, gc }: SummaryReply): HTMLElement {
  const figure = (title: string, time: number, kind = "") =>
    h(
      "p",
      "",
      h("span", "muted", kind && h("span", `time-key ${kind}`), title),
      h("strong", "", formatDuration(time)),
      kind && h("span", "muted", formatPercent(time, elapsed)),
    );
  const figures = [
    figure("Elapsed", elapsed),
    figure("Mutator", mutator, "running"),
    figure("GC", gc, "gc"),
  ];
  const parts: Part[] = [
    ["running", mutator],
    ["gc", gc],
  ];
  return h("section", "", h("div", "run-figures", ...figures), timeBar(parts, elapsed));
}

function tables(reply: SummaryReply): Child[] {
  const { generations, capabilities, threads, thread_count: threadCount, sparks } = reply;
  const times = (...values: number[]) => values.map(formatDuration);
  const longest = Math.max(...threads.map(({ running, blocked }) => running + blocked));
  const threadsTitle =
    threadCount > threads.length
      ? `Threads (${threads.length} of ${formatCount(threadCount)})`
      : "Threads";
  return [
    table(["GC pauses", "Count", "Total", "Mean", "Max"], generations, (row) => [
      `Generation ${row.generation}`,
      formatCount(row.count),
      ...times(row.total, row.mean, row.max),
    ]),
    table(
      ["Capabilities", "", "Running", "GC", "Idle"],
      capabilities,
      ({ name, running, gc, idle }) => [
        name,
        timeBar(
          [
            ["running", running],
            ["gc", gc],
          ],
          running + gc + idle,
        ),
        ...times(running, gc, idle),
      ],
    ),
    table(["Sparks", "Count"], sparks, ({ name, value }) => [
      name.replace(/^sparks /, ""),
      formatCount(value),
    ]),
    table([threadsTitle, "", "Running", "Blocked"], threads, ({ id, name, running, blocked }) => [
      name.startsWith(`thread ${id}`) ? name : `${name} (${id})`,
      timeBar(
        [
          ["running", running],
          ["blocked", blocked],
        ],
        longest,
      ),
      ...times(running, blocked),
    ]),
  ];
}

function timeBar(parts: Part[], whole: number): HTMLElement {
  const spans = parts.map(([kind, time]) => withShare(h("span", kind), share(time, whole)));
  return h("div", "time-bar", ...spans);
}

/** The first heading names the table. Nothing, if it has no rows. */
function table<Row>(
  headings: string[],
  rows: Row[],
  cells: (row: Row) => [string, ...Child[]],
): Child {
  const line = (row: Row) => {
    const [name, ...rest] = cells(row);
    const numbers = rest.map((cell) => h("td", "number", cell));
    return h("tr", "", h("td", { className: "ellipsis", title: name }, name), ...numbers);
  };
  const head = h("tr", "", ...headings.map((text) => h(text ? "th" : "td", "", text)));
  return rows.length > 0 && h("table", { ariaLabel: headings[0] }, head, ...rows.map(line));
}
