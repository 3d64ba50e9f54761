import { csv, download } from "../core/download";
import { Feed } from "../core/feed";
import type { View } from "../core/view";
import { button, stateLink, switchControl, viewBar } from "../widgets/controls";
import { d3 } from "../widgets/d3";
import { emptyMessage, fill, h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { instructionRows, type DisasmReply, type Routine } from "./assembly";
import { chosenFunctions, FunctionChooser } from "./function_chooser";
import { costSummary } from "./listing";
import { Margin } from "./margin";

export class DisasmView implements View {
  private readonly chooser = new FunctionChooser();
  private readonly intel = switchControl("intel", "Intel syntax", "For x86");
  private readonly content = h("div", { className: "scroller listings", tabIndex: 0 });
  private readonly body = h("div", "panel", this.content);
  readonly element = h(
    "div",
    "panel",
    viewBar(this.chooser.element, h("span", "spacer"), this.intel.element),
    this.body,
  );
  private readonly feed = new Feed<DisasmReply>(this.body, (reply) => this.draw(reply));
  private routines: Routine[] = [];

  update(): void {
    this.chooser.update();
    this.intel.update();
    this.feed.load("disasm", chosenFunctions());
  }

  downloads(): MenuItem[] {
    const rows = () =>
      this.routines.flatMap(({ name, instructions }) =>
        instructions.map(({ address, flat, cum, text }) => [name, address, flat, cum, text]),
      );
    const header = ["routine", "address", "flat", "cum", "instruction"];
    return [download("Instructions as CSV", "disasm.csv", () => csv([header, ...rows()]))];
  }

  private draw(reply: DisasmReply): void {
    const { routines, problems } = reply;
    this.routines = routines;
    fill(
      this.content,
      ...problems.map((problem) =>
        h(
          "div",
          "listing-problem",
          h("span", "spacer", problem),
          stateLink({}, "symbols", "Symbols"),
        ),
      ),
      ...routines.map((routine) => routineListing(routine, reply)),
      routines.length + problems.length === 0 && emptyMessage("No sampled address matches."),
    );
  }
}

function routineListing(routine: Routine, reply: DisasmReply): HTMLElement {
  const { name, binary, instructions } = routine;
  const margin = new Margin(reply, instructions);
  const rows = instructionRows(instructions, margin);
  const hottest = rows.at(d3.maxIndex(instructions, ({ cum }) => Math.abs(cum)));
  const header = h(
    "header",
    "",
    h("h2", { className: "ellipsis", title: name }, name),
    costSummary(routine, reply),
    h("span", "spacer"),
    button("Hottest instruction", () => hottest?.scrollIntoView({ block: "center" })),
  );
  const code = h("div", "code", margin.heading(h("span", "code-file", binary)));
  // One at a time: a long routine has more rows than a call may have arguments.
  for (const row of rows) code.append(row);
  return h("section", "listing", header, code);
}
