import { csv, download } from "../core/download";
import { Feed } from "../core/feed";
import { parameter } from "../core/state";
import type { View } from "../core/view";
import type { MenuItem } from "../widgets/menu";
import { sideCells, sideColumns, type SideColumn } from "./cost_columns";
import { chosenFunctions, FunctionList, type ChosenReply } from "./function_list";
import { Listing, type SourceFunction } from "./listing";

export class SourceView implements View {
  private readonly list = new FunctionList();
  readonly element = this.list.element;
  private readonly feed = new Feed<ChosenReply<SourceFunction>>(this.list.body, (reply) => {
    this.draw(reply);
  });
  private listings: Listing[] = [];
  private sides: readonly SideColumn[] = [];
  /** What the listings were drawn for. */
  private drawn = "";
  /** What the view last scrolled for. Other changes leave the scroll position alone. */
  private target = "";

  update(): void {
    this.list.update();
    this.feed.load("source", this.list.chosen());
    if (this.drawn === JSON.stringify(chosenFunctions())) this.scrollToTarget();
  }

  downloads(): MenuItem[] {
    const hasEdits = () => this.listings.some(({ source }) => source.lines.some((at) => at.edit));
    const rows = () =>
      this.listings.flatMap(({ source: { name, file, lines } }) =>
        lines.map((at) => [
          name,
          file,
          at.line,
          at.flat,
          at.cum,
          at.text ?? "",
          ...sideCells(at, this.sides),
          ...(hasEdits() ? [at.edit ?? ""] : []),
        ]),
      );
    const header = ["function", "file", "line", "flat", "cum", "text", ...this.sides];
    if (hasEdits()) header.push("edit");
    return [download("Lines as CSV", "source.csv", () => csv([header, ...rows()]))];
  }

  private draw(reply: ChosenReply<SourceFunction>): void {
    this.sides = sideColumns(reply);
    this.listings = reply.functions.map(
      (source, listing) => new Listing(source, reply, { ...this.list.chosen(), listing }),
    );
    const sections = this.listings.map(({ element }) => element);
    this.list.show(sections, reply.function_count);
    this.drawn = JSON.stringify(chosenFunctions());
    this.scrollToTarget();
  }

  private scrollToTarget(): void {
    const target = `${this.drawn} ${parameter("line")}`;
    if (target !== this.target) this.listings.at(0)?.jumpTo(Number(parameter("line")) || NaN);
    this.target = target;
  }
}
