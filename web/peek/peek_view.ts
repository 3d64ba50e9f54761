// pprof's -peek report: the chosen functions, each between its callers and its callees.
import type { Costs, NodeName, Totals } from "../core/api";
import { download } from "../core/download";
import { Feed } from "../core/feed";
import {
  changeClass,
  formatChange,
  formatCount,
  formatPercent,
  formatValue,
  share,
  valueWidth,
} from "../core/format";
import { profileMeta } from "../core/profile";
import { query } from "../core/query";
import { openNodeMenu, showSource } from "../core/selection";
import { navigate } from "../core/state";
import type { View } from "../core/view";
import { noiseClass } from "../runs/estimate";
import { FunctionList, functionHeader, type ChosenReply } from "../source/function_list";
import { button } from "../widgets/controls";
import { h, withShare } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import "./peek.css";

interface Call extends NodeName {
  value: number;
  inlined: boolean;
  noise?: boolean;
}

interface Peeked extends NodeName, Costs {
  callers: Call[];
  callees: Call[];
  caller_count: number;
  callee_count: number;
}

export class PeekView implements View {
  private readonly list = new FunctionList();
  readonly element = this.list.element;
  private shown: Peeked[] = [];
  private readonly feed = new Feed<ChosenReply<Peeked>>(this.list.body, (reply) => {
    this.shown = reply.functions;
    this.element.style.setProperty("--value-width", `${valueWidth(reply)}px`);
    this.list.show(
      this.shown.map((peeked) => section(peeked, reply)),
      reply.function_count,
    );
  });

  update(): void {
    this.list.update();
    this.feed.load("peek", this.list.chosen());
  }

  downloads(): MenuItem[] {
    if (this.shown.length === 0) return [];
    const text = async () =>
      (await query<{ text: string }>("peek", { ...this.list.chosen(), format: "text" })).text;
    return [download("Report as text", "peek.txt", text)];
  }
}

function section(peeked: Peeked, totals: Totals): HTMLElement {
  const side = (title: string, calls: Call[], count: number) =>
    h(
      "div",
      { className: "peek-side", role: "group", ariaLabel: title },
      h("h3", "muted", title),
      ...calls.map((call) => callRow(call, peeked, totals)),
      count === 0 && h("p", "muted", "None"),
      count > calls.length && h("p", "muted", `and ${formatCount(count - calls.length)} more`),
    );
  const source = profileMeta().has_lines && button("Source", () => showSource(peeked));
  return h(
    "section",
    "listing",
    functionHeader(peeked, totals, source),
    h(
      "div",
      "peek-sides",
      side("Callers", peeked.callers, peeked.caller_count),
      side("Callees", peeked.callees, peeked.callee_count),
    ),
  );
}

function callRow(call: Call, { cum }: Peeked, totals: Totals): HTMLElement {
  const isChange = totals.before !== undefined;
  const className = `number ${isChange ? changeClass(call.value) : ""} ${noiseClass(call.noise)}`;
  const percent = h("span", `${className} bar`, formatPercent(call.value, cum));
  return h(
    "button",
    {
      className: "row-button peek-call",
      title: call.name,
      onclick: () => navigate({ sel: call.key, match: null }),
      oncontextmenu: (event) => openNodeMenu(call, event),
    },
    h("span", className, (isChange ? formatChange : formatValue)(call.value, totals)),
    withShare(percent, share(call.value, cum)),
    h("span", "ellipsis", call.short),
    call.inlined && h("span", "muted", "inlined"),
  );
}
