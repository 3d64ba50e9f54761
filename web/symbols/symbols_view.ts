// For each binary: how much of it has names, and where its symbols were looked for.
import { csv, download } from "../core/download";
import { Feed } from "../core/feed";
import { formatPercent } from "../core/format";
import type { View } from "../core/view";
import { viewBar } from "../widgets/controls";
import { emptyMessage, fill, h, withShare } from "../widgets/dom";
import { icon } from "../widgets/icons";
import type { MenuItem } from "../widgets/menu";
import { factList } from "../widgets/tooltip";
import { addDebugFileButton, addSourceFolderButton } from "../workspace/add_code";
import "./symbols.css";

interface Binary {
  name: string;
  file: string;
  build_id: string;
  share: number;
  resolved: number;
  code_path: string;
  debug_path: string;
  tool: string;
  remark: string;
  attempts: { path: string; outcome: string; refused: boolean }[];
}

export interface SymbolsReply {
  unnamed_share: number;
  warning: string;
  binaries: Binary[];
}

/** A binary with more unnamed samples than this is listed open, as the first is. */
const NOTABLE_SHARE = 0.01;

const COLUMNS = ["", "Binary", "Samples", "Named", "Names from", "Build ID"];

export class SymbolsView implements View {
  private readonly summary = h("span", "spacer");
  private readonly bar = viewBar(this.summary);
  private readonly content = h("div", "scroller");
  readonly element = h("div", "panel symbols", this.bar, this.content);
  private readonly feed = new Feed<SymbolsReply>(this.content, (reply) => this.draw(reply));
  private binaries: Binary[] = [];

  update(): void {
    this.feed.load("symbols");
  }

  downloads(): MenuItem[] {
    const columns = ["file", "build_id", "share", "resolved", "code_path", "debug_path"] as const;
    const rows = () => this.binaries.map((binary) => columns.map((column) => binary[column]));
    return [download("Binaries as CSV", "symbols.csv", () => csv([[...columns], ...rows()]))];
  }

  private draw({ unnamed_share: unnamed, binaries }: SymbolsReply): void {
    fill(this.bar, this.summary, addDebugFileButton(), addSourceFolderButton());
    this.binaries = binaries;
    this.summary.textContent = `${formatPercent(1 - unnamed, 1)} of the samples have a name`;
    const titles = COLUMNS.map((title) => h("span", "", title));
    if (binaries.length === 0) fill(this.content, emptyMessage("The profile names no binary."));
    else fill(this.content, h("div", "binary-row binary-head", ...titles), ...binaries.map(entry));
  }
}

function entry(binary: Binary, index: number): HTMLElement {
  const { name, file, share, resolved, attempts } = binary;
  const summary = h(
    "summary",
    "binary-row",
    icon("chevron"),
    h("span", "ellipsis", name),
    withShare(h("span", "bar", formatPercent(share, 1)), share),
    h("span", resolved < 1 && share > 0 ? "grew" : "", share > 0 && formatPercent(resolved, 1)),
    h("span", "ellipsis muted", resolved > 0 ? binary.tool || "the profile" : ""),
    h("code", "ellipsis muted", binary.build_id),
  );
  const tried = attempts.flatMap(({ path, outcome, refused }) => {
    const emphasis = outcome === "not found" ? "muted" : "";
    return [h("code", emphasis, path), h("span", refused ? "grew" : emphasis, outcome)];
  });
  const facts = factList([
    ["In the profile", file || "no path"],
    binary.code_path !== "" && ["Code", binary.code_path],
    !["", binary.code_path].includes(binary.debug_path) && ["Debug file", binary.debug_path],
    tried.length > 0 && ["Tried", h("div", "binary-attempts", ...tried)],
  ]);
  const open = index === 0 || share * (1 - resolved) > NOTABLE_SHARE;
  const remark = binary.remark !== "" && h("p", "binary-remark", binary.remark);
  return h("details", { open }, summary, remark, facts);
}
