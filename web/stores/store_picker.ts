// A panel below the views that browses a store. It stays open while its profiles are shown.
import { isOn } from "../core/profile";
import { errorText, queryAlone } from "../core/query";
import { onStateChange } from "../core/state";
import { button, form, iconButton, textField } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import { failurePlace, reportFailure } from "../widgets/toast";
import { showAfresh } from "../workspace/opening";
import { canChange } from "../workspace/workspace";
import { askStore, formatInstant } from "./store_api";
import type { StoreQuery, StoreTotals, Stretch } from "./store_api";
import "./stores.css";
import { TotalsChart } from "./totals_chart";

const RECENT_TIMES = ["now-15m", "now-1h", "now-6h", "now-1d", "now-7d"];
const HINTS = [
  "Drag on the chart to open a stretch of time.",
  "Drag a second stretch to compare the two.",
  "Drag to begin again with another stretch.",
];

/** A text field that completes what is typed from a list. */
class CompletingField {
  readonly input: HTMLInputElement;
  readonly list: HTMLDataListElement;

  constructor(label: string, placeholder = label) {
    this.input = textField(label, placeholder);
    this.list = h("datalist", { id: `store-${label.toLowerCase()}` });
    this.input.setAttribute("list", this.list.id);
  }

  offer(values: string[]): void {
    fill(this.list, ...values.map((value) => h("option", { value })));
  }
}

class StorePicker {
  private readonly title = h("h2", "ellipsis");
  private readonly type = h("select", { ariaLabel: "Profile type" });
  private readonly selector = textField("Selector", "All profiles; add a label to narrow them");
  private readonly label = new CompletingField("Label");
  private readonly value = new CompletingField("Value");
  private readonly from = new CompletingField("From", "now-1h");
  private readonly until = textField("Until", "now");
  private readonly chart = new TotalsChart((stretch) => this.choose(stretch));
  private readonly hint = h("p", "muted");
  private readonly problem = failurePlace();
  private stretches: Stretch[] = [];
  /** Counts the changes of the query, so that a late reply to an earlier one is ignored. */
  private edition = 0;
  readonly element: HTMLElement;

  constructor(private readonly address: string) {
    const given = new URLSearchParams(address.split("?")[1]?.replaceAll("+", "%2B"));
    this.from.input.value = given.get("from") ?? "";
    this.until.value = given.get("until") ?? "";
    this.from.offer(RECENT_TIMES);
    this.selector.className = "store-selector";
    for (const field of [this.type, this.selector, this.from.input, this.until]) {
      field.onchange = () => void this.refresh();
    }
    this.label.input.onchange = () => reportFailure(() => this.offerValues(), this.problem);
    this.value.input.onchange = () => this.addMatcher();
    this.element = h(
      "section",
      { className: "store-picker", ariaLabel: "Store" },
      h(
        "header",
        "",
        this.title,
        this.hint,
        iconButton("close", "Close the store", () => this.element.remove()),
      ),
      form(
        "store-fields",
        () => undefined,
        this.type,
        this.selector,
        ...[this.label, this.value].flatMap(({ input, list }) => [input, list]),
        h("label", "", "From", this.from.input, this.from.list),
        h("label", "", "Until", this.until),
        button("Open all", () => this.open(this.query()), "Open the whole window"),
      ),
      this.chart.element,
      this.problem,
    );
    this.chart.show();
  }

  private query(): StoreQuery {
    const matchers = this.selector.value.trim().replace(/^\{(.*)\}$/, "$1");
    const query = `${this.type.value}{${matchers}}`;
    return { query, from: this.from.input.value.trim(), until: this.until.value.trim() };
  }

  private queryOf([from, until]: Stretch): StoreQuery {
    return { ...this.query(), from: formatInstant(from), until: formatInstant(until) };
  }

  /** Fails if the store does not answer at all. */
  async connect(): Promise<void> {
    const edition = this.edition;
    const { address, types } = await askStore<{ address: string; types: string[] }>(
      "types",
      this.address,
      { ...this.query(), query: "" },
    );
    if (edition !== this.edition) return;
    this.title.textContent = address;
    const chosen = [this.type.value, types.find((id) => id.includes(":cpu:nanoseconds"))];
    fill(this.type, ...types.map((value) => h("option", { value }, value)));
    this.type.value = chosen.find((id) => id && types.includes(id)) ?? types.at(0) ?? "";
  }

  async refresh(isConnected = false): Promise<void> {
    const edition = ++this.edition;
    let totals: StoreTotals | undefined;
    let problem = "";
    try {
      if (!isConnected) await this.connect();
      totals = await askStore<StoreTotals>("totals", this.address, this.query());
      const labels = await this.names("");
      if (edition === this.edition) this.label.offer(labels);
    } catch (error) {
      problem = errorText(error);
    }
    if (edition !== this.edition) return;
    this.problem.textContent = problem;
    this.chart.show(totals);
    this.mark([]);
  }

  private async names(label: string): Promise<string[]> {
    return (await askStore<{ names: string[] }>("labels", this.address, this.query(), { label }))
      .names;
  }

  private async offerValues(): Promise<void> {
    const label = this.label.input.value.trim();
    this.value.offer([]);
    const values = label ? await this.names(label) : [];
    if (label === this.label.input.value.trim()) this.value.offer(values);
  }

  private addMatcher(): void {
    const [label, value] = [this.label.input.value.trim(), this.value.input.value];
    if (!label || !value) return;
    const earlier = this.selector.value.trim().replace(/^\{(.*)\}$/, "$1");
    const matcher = `${label}=${JSON.stringify(value)}`;
    this.selector.value = earlier ? `${earlier}, ${matcher}` : matcher;
    this.label.input.value = this.value.input.value = "";
    this.value.offer([]);
    void this.refresh();
  }

  private choose(stretch: Stretch): void {
    const pair = this.stretches.length === 1 ? [this.stretches[0], stretch] : [stretch];
    this.mark(pair.sort(([a], [b]) => a - b));
    const [shown, base] = pair.map((side) => this.queryOf(side)).reverse();
    this.open(shown, pair.length > 1 ? { base_from: base.from, base_until: base.until } : {});
  }

  private mark(stretches: Stretch[]): void {
    this.stretches = stretches;
    this.drawMarks();
    this.hint.textContent = this.chart.element.hidden ? "" : HINTS[stretches.length];
  }

  drawMarks(): void {
    this.chart.mark(isOn("swap") ? [...this.stretches].reverse() : this.stretches);
  }

  private open(query: StoreQuery, base: Record<string, string> = {}): void {
    reportFailure(async () => {
      await showAfresh((await askStore<{ id: string }>("open", this.address, query, base)).id);
    }, this.problem);
  }
}

/** Replaces any other picker. Fails, showing none, if the address leads to no store. */
export async function showStorePicker(address: string): Promise<void> {
  const picker = new StorePicker(address.trim());
  await picker.connect();
  document.querySelector(".store-picker")?.remove();
  document.body.append(picker.element);
  onStateChange(() => picker.drawMarks());
  void picker.refresh(true);
}

/** For `profscope -http=: pyroscope://HOST`. */
export async function browseCommandLineStore(): Promise<void> {
  if (!canChange()) return;
  const { url } = await queryAlone<{ url: string }>("store", new URLSearchParams());
  if (url) await showStorePicker(url);
}
