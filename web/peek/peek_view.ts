// pprof's -peek report: the callers and callees of the chosen functions, as text.
import type { NodeName } from "../core/api";
import { download } from "../core/download";
import { Feed } from "../core/feed";
import { expressionFor } from "../core/selection";
import type { View } from "../core/view";
import { chosenFunctions, FunctionChooser } from "../source/function_chooser";
import { viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import "./peek.css";

const HOTTEST = 10;

export class PeekView implements View {
  private readonly chooser = new FunctionChooser();
  private readonly text = h("pre", { className: "scroller peek", tabIndex: 0 });
  private readonly body = h("div", "panel", this.text);
  readonly element = h("div", "panel", viewBar(this.chooser.element), this.body);
  private readonly report = new Feed<{ text: string }>(this.body, ({ text }) => {
    this.text.textContent = text;
  });
  /** The report takes names, so a key or "the hottest" is looked up first. */
  private readonly names = new Feed<NodeName | { rows: NodeName[] }>(this.body, (reply) => {
    const nodes = "rows" in reply ? reply.rows : [reply];
    this.report.load("peek", { match: nodes.map(expressionFor).join("|") });
  });

  update(): void {
    const { match, key } = chosenFunctions();
    this.chooser.update();
    if (match) {
      this.names.cancel();
      this.report.load("peek", { match });
    } else if (key) this.names.load("details", { key, limit: 1 });
    else this.names.load("top", { limit: HOTTEST });
  }

  downloads(): MenuItem[] {
    return [download("Report as text", "peek.txt", () => this.text.textContent)];
  }
}
