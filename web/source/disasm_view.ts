import { csv, download } from "../core/download";
import { Feed } from "../core/feed";
import type { View } from "../core/view";
import { isSavedPage } from "../page/page_backend";
import { button, stateLink, switchControl } from "../widgets/controls";
import { d3 } from "../widgets/d3";
import { h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { addDebugFileButton } from "../workspace/add_code";
import { instructionRows, type DisasmReply, type Routine } from "./assembly";
import { sideCells, sideColumns, type SideColumn } from "./cost_columns";
import { chosenFunctions, costHeader, FunctionList } from "./function_list";
import { Margin, markRow } from "./margin";

export class DisasmView implements View {
  private readonly intel = switchControl("intel", "Intel syntax", "For x86");
  /** A saved page has its assembly in one syntax. */
  private readonly list = new FunctionList(!isSavedPage() && this.intel.element);
  readonly element = this.list.element;
  private readonly feed = new Feed<DisasmReply>(this.list.body, (reply) => this.draw(reply));
  private routines: Routine[] = [];
  private sides: readonly SideColumn[] = [];
  /** What the view last scrolled for. */
  private target = "";

  update(): void {
    this.list.update();
    this.intel.update();
    this.feed.load("disasm", this.list.chosen());
  }

  downloads(): MenuItem[] {
    const rows = () =>
      this.routines.flatMap(({ name, instructions }) =>
        instructions.map((at) => [
          name,
          at.address,
          at.flat,
          at.cum,
          at.text,
          ...sideCells(at, this.sides),
        ]),
      );
    const header = ["routine", "address", "flat", "cum", "instruction", ...this.sides];
    return [download("Instructions as CSV", "disasm.csv", () => csv([header, ...rows()]))];
  }

  private draw(reply: DisasmReply): void {
    this.sides = sideColumns(reply);
    this.routines = reply.routines;
    const listings = reply.routines.map((routine) => routineListing(routine, reply));
    const sections = [...reply.problems.map(problemBar), ...listings.map(({ element }) => element)];
    this.list.show(sections, reply.function_count);
    const target = JSON.stringify(chosenFunctions());
    if (target !== this.target) listings.at(0)?.jump();
    this.target = target;
  }
}

function problemBar(problem: string): HTMLElement {
  const link = stateLink({}, "symbols", "Symbols");
  return h("div", "listing-problem", h("span", "spacer", problem), link, addDebugFileButton());
}

function routineListing(routine: Routine, reply: DisasmReply) {
  const { name, binary, instructions } = routine;
  const margin = new Margin(reply, instructions);
  const rows = instructionRows(instructions, margin);
  const measure = routine.flat === 0 ? "cum" : "flat";
  const jump = () => markRow(rows.at(d3.maxIndex(instructions, (at) => Math.abs(at[measure]))));
  const action = button("Hottest instruction", jump);
  const header = costHeader({ name, short: name }, routine, reply, action);
  const code = h("div", "code assembly", margin.heading(h("span", "code-file", binary)));
  // One at a time: a long routine has more rows than a call may have arguments.
  for (const row of rows) code.append(row);
  return { element: h("section", "listing", header, code), jump };
}
