// The call tree as a table. The engine lists the rows that the steps in the URL leave open.
import type { Totals } from "../core/api";
import { download } from "../core/download";
import { isOn } from "../core/profile";
import { query, queryIdentity } from "../core/query";
import { currentSearch } from "../core/search";
import { openNodeMenu, selectedKey, selectNode, showSource } from "../core/selection";
import { navigate, parameter, type Changes } from "../core/state";
import type { View } from "../core/view";
import { toggleInverted } from "../flame/flame_view";
import { costsCsv, nameCell, treeCostColumns, type TopRow } from "../top/top_columns";
import { viewBar } from "../widgets/controls";
import { d3 } from "../widgets/d3";
import { clamp, h } from "../widgets/dom";
import { icon } from "../widgets/icons";
import type { MenuItem } from "../widgets/menu";
import { segments } from "../widgets/segments";
import { VirtualTable, type Column } from "../widgets/virtual_table";
import "./tree.css";

interface TreeRow extends TopRow {
  id: string;
  depth: number;
  parent: number;
  inlined: boolean;
  has_children: boolean;
  open: boolean;
}

interface TreeReply extends Totals {
  rows: TreeRow[];
  row_count: number;
  found: number;
  found_id: string;
}

export const TREE_HELP: [string, string][] = [
  ["↑ ↓", "Move among the rows"],
  ["→", "Open a row, or go to its first child"],
  ["←", "Close a row, or go to its parent"],
  ["*", "Open the heaviest path below a row"],
  ["Double-click Enter", "Open the source"],
];

const DIRECTIONS: [string, string][] = [
  ["", "Top down"],
  ["t", "Bottom up"],
];
/** Beyond this depth, the rows in view lose the indentation that they share. */
const DEEPEST_INDENT = 24;
/** More would not fit in a request. */
const MOST_STEPS = 1000;

export class TreeView implements View {
  private readonly direction = segments("Direction", DIRECTIONS, direction, (value) => {
    if (value !== direction()) toggleInverted();
  });
  private readonly note = h("span", "muted ellipsis");
  private readonly table: VirtualTable<TreeRow> = new VirtualTable<TreeRow>({
    label: "Call tree",
    role: "treegrid",
    empty: "No samples are selected.",
    columns: () => (this.reply ? [...treeCostColumns(this.reply), this.nameColumn()] : []),
    isSelected: (row) => row.key === selectedKey() && row.id === (chosenRow() || this.foundRow),
    rowClass: ({ key, noise }) =>
      currentSearch().keys?.has(key) === false ? "tree-unmatched" : noise ? "within-noise" : "",
    rowProperties: (row) => ({
      ariaLevel: String(row.depth + 1),
      ariaExpanded: row.has_children ? String(row.open) : null,
    }),
    onSelect: (row) => selectNode(row, rowChange(row)),
    onActivate: (row) => showSource(row),
    onMenu: (row, event) => {
      const expand = { label: "Open the heaviest path", shortcut: "*", run: () => step("*", row) };
      selectNode(row, rowChange(row));
      openNodeMenu(row, event, row.has_children ? [expand] : []);
    },
    keys: (row, index) => ({
      ArrowRight: () => (row.open ? this.table.moveTo(index + 1) : step("", row)),
      ArrowLeft: () =>
        row.open ? step("-", row) : this.table.moveTo(row.parent < 0 ? index : row.parent),
      "*": () => step("*", row),
    }),
    onLoad: () => this.showFound(),
    onDraw: (rows) => {
      const [least = 0, most = 0] = d3.extent(rows, ({ depth }) => depth);
      const hidden = clamp(most - DEEPEST_INDENT, 0, least);
      this.table.element.style.setProperty("--hidden-depth", String(hidden));
    },
  });
  readonly element = h(
    "div",
    "panel",
    viewBar(this.direction.element, this.note),
    this.table.element,
  );
  private reply?: TreeReply;
  private foundRow = "";
  /** Each asks again where the selection is, even if the rows stay the same. */
  private reveals = 0;
  /** What the table last scrolled for. A live update is no reason to scroll. */
  private scrolledFor = "";

  update(): void {
    const isRevealed = !parameter("row") && steps().at(-1) === `_${selectedKey()}`;
    if (selectedKey() && !chosenRow() && !isRevealed) {
      this.revealSelection();
      return;
    }
    this.direction.update();
    this.note.textContent = isOn("mean") ? "Sums, since means do not add up" : "";
    const changes = { inverted: direction() || null, steps: parameter("steps") || null };
    const identity = JSON.stringify([
      queryIdentity("tree", changes),
      currentSearch().terms,
      this.reveals,
    ]);
    this.table.load(identity, async (offset, limit, signal) => {
      const page = { ...changes, find: chosenRow() || null, offset, limit };
      const reply = (this.reply = await query<TreeReply>("tree", page, signal));
      this.foundRow = reply.found_id;
      return { rows: reply.rows, count: reply.row_count };
    });
  }

  downloads(): MenuItem[] {
    const { reply } = this;
    if (!reply) return [];
    const text = async () => costsCsv(await this.table.allRows(), reply, ["depth", "name"]);
    return [download("Open rows as CSV", "tree.csv", text)];
  }

  private revealSelection(): void {
    const all = [...steps().filter((other) => !other.startsWith("_")), `_${selectedKey()}`];
    this.reveals++;
    this.scrolledFor = "";
    navigate({ steps: all.join("."), row: null }, { replace: true });
  }

  private showFound(): void {
    const found = this.reply?.found ?? -1;
    const reason = [selectedKey(), this.foundRow, direction()].join();
    if (found < 0 && chosenRow())
      this.revealSelection(); // other options have changed its path
    else if (found >= 0 && selectedKey() && reason !== this.scrolledFor) this.table.reveal(found);
    else if (selectedKey()) this.table.setCursor(found);
    this.scrolledFor = reason;
  }

  private nameColumn(): Column<TreeRow> {
    const cell = (row: TreeRow) => {
      const toggle = h("span", "tree-toggle", row.has_children && icon("chevron"));
      toggle.onclick = () => step(row.open ? "-" : "", row);
      toggle.ondblclick = (event) => event.stopPropagation();
      const className = `tree-name ${row.inlined ? "tree-inlined" : ""}`;
      const element = h("span", className, toggle, nameCell(row));
      element.style.setProperty("--depth", String(row.depth));
      return element;
    };
    return { title: "Name", width: "minmax(220px, 1fr)", cell };
  }
}

function direction(): string {
  return isOn("inverted") ? "t" : "";
}

function steps(): string[] {
  return parameter("steps").split(".").filter(Boolean);
}

/** The ID of the row that the selected function was chosen in, if it was chosen here. */
function chosenRow(): string {
  const [key, id = ""] = parameter("row").split(".");
  return key === selectedKey() ? id : "";
}

function rowChange({ key, id }: TreeRow): Changes {
  return { row: `${key}.${id}` };
}

/** Opens or closes a row. docs/api.md says what each mark means. */
function step(mark: "" | "-" | "*", row: TreeRow): void {
  if (!row.has_children) return;
  const outdated = [row.id, `-${row.id}`, mark + row.id];
  const all = [...steps().filter((other) => !outdated.includes(other)), mark + row.id];
  selectNode(row, { ...rowChange(row), steps: all.slice(-MOST_STEPS).join(".") });
}
