import { showFailure, whileAttached } from "../core/feed";
import { clamp, emptyMessage, fill, h, handleKey, type Child } from "./dom";
import "./virtual_table.css";

export interface Column<Row> {
  title: string;
  /** A CSS grid track: "90px", "minmax(0, 1fr)". */
  width: string;
  isNumber?: boolean;
  /** Makes the heading a button. */
  sort?: { direction?: "ascending" | "descending"; choose: () => void };
  cell: (row: Row) => Child;
}

export interface Page<Row> {
  rows: Row[];
  /** Of all pages. */
  count: number;
}

export type PageLoader<Row> = (
  offset: number,
  limit: number,
  signal: AbortSignal,
) => Promise<Page<Row>>;

export interface TableOptions<Row> {
  label: string;
  role?: "treegrid";
  /** Shown when there are no rows. */
  empty: string | (() => string);
  /** Asked again at each draw. */
  columns: () => Column<Row>[];
  /** Without it, the row that was last clicked or stepped to looks selected. */
  isSelected?: (row: Row) => boolean;
  rowClass?: (row: Row) => string;
  rowProperties?: (row: Row) => Partial<ARIAMixin>;
  /** More keys, which act on the selected row. */
  keys?: (row: Row, index: number) => Record<string, () => void>;
  /** A click, or an arrow key. */
  onSelect?: (row: Row) => void;
  /** A double click, or Enter. */
  onActivate?: (row: Row) => void;
  onMenu?: (row: Row, event: MouseEvent) => void;
  /** The first page of new rows has been drawn. */
  onLoad?: (page: Page<Row>) => void;
  /** With the rows in view, whenever they may have changed. */
  onDraw?: (rows: Row[]) => void;
}

const ROW_HEIGHT = 22;
const PAGE_SIZE = 200;
const OVERSCAN = 4;
const ALL_ROWS = 2 ** 31 - 1;

/** A table of any length. It asks only for the pages in view, and draws only those rows. */
export class VirtualTable<Row> {
  readonly element = h("div", "panel");
  private readonly head = h("div", { className: "table-head table-row", role: "row" });
  private readonly body = h("div", { className: "table-body", role: "rowgroup" });
  private readonly scroller = h("div", { className: "scroller table", tabIndex: 0 });
  private readonly drawn = new Map<number, { row: Row; element: HTMLElement }>();
  private readonly requests = new Map<number, AbortController>();
  private pages = new Map<number, Row[]>();
  private identity = "";
  private loader?: PageLoader<Row>;
  /** The rows on screen are still those of the previous loader. */
  private isStale = false;
  private count = 0;
  private cursor = -1;
  private selectsOnArrival = false;

  constructor(private readonly options: TableOptions<Row>) {
    this.scroller.ariaLabel = options.label;
    this.scroller.role = options.role ?? "grid";
    this.scroller.append(this.head, this.body);
    this.element.append(this.scroller);
    this.scroller.onscroll = () => this.drawRows();
    this.scroller.onkeydown = (event) => this.onKey(event);
    this.scroller.oncontextmenu = (event) => this.onKeyboardMenu(event);
    new ResizeObserver(() => this.drawRows()).observe(this.scroller);
  }

  /** Shows other rows, unless `identity` is the same. The old ones stay until the new arrive. */
  load(identity: string, loader: PageLoader<Row>): void {
    if (identity === this.identity) {
      this.markSelection();
      return;
    }
    for (const request of this.requests.values()) request.abort();
    this.requests.clear();
    this.identity = identity;
    this.loader = loader;
    this.isStale = true;
    showFailure(this.element, undefined);
    this.request(Math.floor(this.scroller.scrollTop / ROW_HEIGHT / PAGE_SIZE));
  }

  /** For rows that are all at hand. */
  show(rows: Row[]): void {
    this.identity = "";
    this.load("local", (offset, limit) =>
      Promise.resolve({ rows: rows.slice(offset, offset + limit), count: rows.length }),
    );
  }

  /** For a download: the query that fills the table, in one page. */
  async allRows(): Promise<Row[]> {
    return (await this.loader?.(0, ALL_ROWS, new AbortController().signal))?.rows ?? [];
  }

  /** Among the rows that have been loaded; else -1. */
  findIndex(matches: (row: Row) => boolean): number {
    for (const [page, rows] of this.pages) {
      const index = rows.findIndex(matches);
      if (index >= 0) return page * PAGE_SIZE + index;
    }
    return -1;
  }

  /** Scrolls no further than it takes to show a row nearby. One far away comes to the middle. */
  reveal(index: number): void {
    const top = index * ROW_HEIGHT;
    const room = this.scroller.clientHeight - this.head.offsetHeight - ROW_HEIGHT;
    this.cursor = index;
    const { scrollTop } = this.scroller;
    const nearest = clamp(scrollTop, top - room, top);
    this.scroller.scrollTop =
      Math.abs(nearest - scrollTop) > 2 * ROW_HEIGHT ? top - room / 2 : nearest;
    this.drawRows();
  }

  /** Tells the keys where the selected row is, and does not scroll. */
  setCursor(index: number): void {
    const page = Math.floor(index / PAGE_SIZE);
    this.cursor = index;
    if (index >= 0 && !this.pages.has(page)) this.request(page);
  }

  moveTo(wanted: number): void {
    if (this.count === 0) return;
    this.reveal(clamp(wanted, 0, this.count - 1));
    const row = this.rowAt(this.cursor);
    this.selectsOnArrival = row === undefined;
    if (row !== undefined) this.options.onSelect?.(row);
  }

  scrollToTop(): void {
    this.scroller.scrollTop = 0;
  }

  private rowAt(index: number): Row | undefined {
    return this.pages.get(Math.floor(index / PAGE_SIZE))?.at(index % PAGE_SIZE);
  }

  private request(page: number): void {
    const loader = this.loader;
    if (!loader || this.requests.has(page)) return;
    const controller = new AbortController();
    this.requests.set(page, controller);
    void whileAttached(this.element, controller, async (signal) => {
      const reply = await loader(page * PAGE_SIZE, PAGE_SIZE, signal);
      if (signal.aborted) return;
      this.requests.delete(page);
      this.accept(page, reply);
    });
  }

  private accept(page: number, reply: Page<Row>): void {
    const isFirst = this.isStale;
    if (isFirst) {
      this.isStale = false;
      this.pages = new Map();
      this.count = reply.count;
      if (this.options.isSelected && !this.selectsOnArrival) this.cursor = -1;
      this.drawFrame();
    }
    this.pages.set(page, reply.rows);
    this.drawRows();
    if (isFirst) this.options.onLoad?.(reply);
    if (this.selectsOnArrival) this.moveTo(this.cursor);
  }

  private drawFrame(): void {
    const columns = this.options.columns();
    const focused = [...this.head.children].findIndex((cell) => cell.matches(":focus-within"));
    this.scroller.style.setProperty("--columns", columns.map(({ width }) => width).join(" "));
    this.scroller.ariaRowCount = String(this.count + 1);
    this.body.style.height = `${this.count * ROW_HEIGHT}px`;
    this.drawn.clear();
    fill(this.head, ...columns.map(heading));
    const { empty } = this.options;
    fill(this.body, this.count === 0 && emptyMessage(typeof empty === "string" ? empty : empty()));
    this.head.children.item(focused)?.querySelector("button")?.focus();
  }

  private drawRows(): void {
    if (this.isStale) return;
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - OVERSCAN);
    const end = Math.min(this.count, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + OVERSCAN);
    for (const [index, { element }] of this.drawn) {
      if (index >= first && index < end) continue;
      element.remove();
      this.drawn.delete(index);
    }
    for (const [page, request] of this.requests) {
      if (page * PAGE_SIZE < end && (page + 1) * PAGE_SIZE > first) continue;
      request.abort();
      this.requests.delete(page);
    }
    const columns = this.options.columns();
    for (let index = first; index < end; index++) {
      const page = Math.floor(index / PAGE_SIZE);
      const row = this.rowAt(index);
      if (!this.pages.has(page)) this.request(page);
      else if (row !== undefined && !this.drawn.has(index)) this.drawRow(row, index, columns);
    }
    this.markSelection();
    this.options.onDraw?.([...this.drawn.values()].map(({ row }) => row));
  }

  private drawRow(row: Row, index: number, columns: Column<Row>[]): void {
    const cells = columns.map(({ isNumber, cell }) =>
      h("div", { role: "gridcell", className: isNumber ? "number" : "ellipsis" }, cell(row)),
    );
    const className = `table-row ${this.options.rowClass?.(row) ?? ""}`;
    const element = h("div", { className, role: "row", ariaRowIndex: String(index + 2) }, ...cells);
    Object.assign(element, this.options.rowProperties?.(row));
    element.style.top = `${index * ROW_HEIGHT}px`;
    element.onclick = () => this.moveTo(index);
    element.ondblclick = () => this.options.onActivate?.(row);
    element.oncontextmenu = (event) => this.options.onMenu?.(row, event);
    // In order, for screen readers and for copying.
    const next = Math.min(...[...this.drawn.keys()].filter((other) => other > index));
    this.body.insertBefore(element, this.drawn.get(next)?.element ?? null);
    this.drawn.set(index, { row, element });
  }

  private markSelection(): void {
    for (const [index, { row, element }] of this.drawn) {
      element.ariaSelected = String(this.options.isSelected?.(row) ?? index === this.cursor);
    }
  }

  /** Of the row that looks selected, or -1. The cursor only guesses: rows and selections change. */
  private selectedIndex(): number {
    const { isSelected } = this.options;
    const row = this.rowAt(this.cursor);
    if (!isSelected || this.selectsOnArrival || (row && isSelected(row))) return this.cursor;
    const index = this.findIndex(isSelected);
    return index < 0 && !row ? this.cursor : index;
  }

  private onKey(event: KeyboardEvent): void {
    if (event.target !== this.scroller) return;
    const screenful = Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 2;
    const index = this.selectedIndex();
    const step = (by: number) => () => this.moveTo(index + by);
    const row = this.rowAt(index);
    handleKey(event, {
      ...(row && this.options.keys?.(row, index)),
      ArrowDown: step(1),
      ArrowUp: step(-1),
      PageDown: step(screenful),
      PageUp: step(-screenful),
      Home: step(-Infinity),
      End: step(Infinity),
      Enter: row === undefined ? undefined : () => this.options.onActivate?.(row),
    });
  }

  private onKeyboardMenu(event: MouseEvent): void {
    const row = this.rowAt(this.selectedIndex());
    if (event.target === this.scroller && row !== undefined) this.options.onMenu?.(row, event);
  }
}

function heading<Row>({ title, isNumber, sort }: Column<Row>): HTMLElement {
  const className = isNumber ? "number" : "ellipsis";
  const label = sort ? h("button", { type: "button", onclick: sort.choose }, title) : title;
  return h("div", { className, role: "columnheader", ariaSort: sort?.direction ?? null }, label);
}
