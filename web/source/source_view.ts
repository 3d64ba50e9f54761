import type { Totals } from "../core/api";
import { csv, download } from "../core/download";
import { Feed } from "../core/feed";
import { formatCount, formatPlural } from "../core/format";
import { navigate, parameter } from "../core/state";
import type { View } from "../core/view";
import { button, viewBar } from "../widgets/controls";
import { emptyMessage, fill, h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { chosenFunctions, FunctionChooser } from "./function_chooser";
import { Listing, type SourceFunction } from "./listing";

interface SourceReply extends Totals {
  function_count: number;
  functions: SourceFunction[];
}

const PAGE_SIZE = 10;

function listingLimit(): number {
  return Number(parameter("listings")) || PAGE_SIZE;
}

export class SourceView implements View {
  private readonly chooser = new FunctionChooser();
  private readonly count = h("span", "muted");
  private readonly content = h("div", { className: "scroller listings", tabIndex: 0 });
  private readonly body = h("div", "panel", this.content);
  readonly element = h("div", "panel", viewBar(this.chooser.element, this.count), this.body);
  private readonly feed = new Feed<SourceReply>(this.body, (reply) => this.draw(reply));
  private listings: Listing[] = [];
  /** What the view last scrolled for. Other changes leave the scroll position alone. */
  private target = "";

  update(): void {
    this.chooser.update();
    this.feed.load("source", { ...chosenFunctions(), limit: listingLimit() });
  }

  downloads(): MenuItem[] {
    const rows = () =>
      this.listings.flatMap(({ source: { name, file, lines } }) =>
        lines.map(({ line, flat, cum, text }) => [name, file, line, flat, cum, text ?? ""]),
      );
    const header = ["function", "file", "line", "flat", "cum", "text"];
    return [download("Lines as CSV", "source.csv", () => csv([header, ...rows()]))];
  }

  private draw(reply: SourceReply): void {
    const { functions, function_count: count } = reply;
    const chosen = { ...chosenFunctions(), limit: listingLimit() };
    const showMore = () => navigate({ listings: 2 * listingLimit() }, { replace: true });
    const isCut = functions.length < count;
    this.listings = functions.map(
      (source, listing) => new Listing(source, reply, { ...chosen, listing }),
    );
    this.count.textContent =
      (isCut ? `The hottest ${formatCount(functions.length)} of ` : "") +
      formatPlural(count, "function");
    fill(
      this.content,
      ...this.listings.map(({ element }) => element),
      count === 0 && emptyMessage("No sampled function matches."),
      isCut && emptyMessage(button("Show more", showMore)),
    );
    const target = JSON.stringify([chosenFunctions(), parameter("line")]);
    if (target !== this.target) this.listings.at(0)?.jumpTo(Number(parameter("line")) || -1);
    this.target = target;
  }
}
