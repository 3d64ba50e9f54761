import type { Costs, NodeName, NodeOrigin, Totals } from "../core/api";
import { csv, unscaled } from "../core/download";
import {
  abridged,
  changeClass,
  formatChange,
  formatGrowth,
  formatPercent,
  formatValue,
  share,
  valueWidth,
} from "../core/format";
import { isOn, option, optionChange, profileMeta } from "../core/profile";
import { navigate, parameter } from "../core/state";
import { formatInterval, noiseClass, type Estimate } from "../runs/estimate";
import { h, meter } from "../widgets/dom";
import { packageSwatch } from "../widgets/swatch";
import type { Column } from "../widgets/virtual_table";

export type TopRow = NodeName &
  NodeOrigin &
  Costs &
  Partial<Estimate> & { other_noise?: boolean; edited?: boolean };

type Measure = "flat" | "cum";
type CsvField<Row> = [heading: string, cell: (row: Row) => string | number];

const MEASURES: Measure[] = ["flat", "cum"];
const CELL_PADDING = 12;
const TITLES = { flat: "Flat", cum: "Cum" };

function sortedBy(): string {
  return parameter("order") || option("sort");
}

/** A second click turns the order round. */
function sorting(by: Measure | "name"): Column<TopRow>["sort"] {
  const isActive = sortedBy() === by;
  const isAscending = (by === "name") !== isOn("reverse");
  return {
    direction: isActive ? (isAscending ? "ascending" : "descending") : undefined,
    choose: () =>
      navigate({
        ...optionChange("sort", by === "cum" ? [by] : []),
        order: by === "name" ? by : null,
        reverse: isActive && !isOn("reverse") ? "t" : null,
      }),
  };
}

export function nameCell(row: TopRow): HTMLElement {
  return h(
    "span",
    { title: row.name },
    packageSwatch(row),
    row.short,
    row.edited && h("span", "edited-mark", "edited"),
    // What the package does not tell: overloads and instances may share a short name.
    !row.name.endsWith(row.short) && h("span", "full-name", abridged(row.name)),
  );
}

function nameColumns(sort?: Column<TopRow>["sort"]): Column<TopRow>[] {
  const home = (row: TopRow) =>
    h("span", { className: "package-name", title: row.package }, h("bdi", "", row.package));
  return [
    { title: "Name", width: "minmax(220px, 2fr)", sort, cell: nameCell },
    { title: "Package", width: "minmax(0, 1fr)", cell: home },
  ];
}

function numberColumn(
  title: string,
  width: number,
  cell: Column<TopRow>["cell"],
  least = 0,
): Column<TopRow> {
  // In a narrow table the numbers give up some room, to keep the names in view.
  const track = `minmax(${Math.max(0.8 * width, least)}px, ${Math.max(width, least)}px)`;
  return { title, width: track, isNumber: true, cell };
}

function valueColumn(title: string, totals: Totals, value: (row: TopRow) => number) {
  const cell = (row: TopRow) => formatValue(value(row), totals);
  return numberColumn(title, 80, cell, valueWidth(totals) + CELL_PADDING);
}

function shareColumn(measure: Measure, totals: Totals): Column<TopRow> {
  return numberColumn("", 112, ({ [measure]: value }) =>
    meter(formatPercent(value, totals.total), share(value, totals.total), "muted"),
  );
}

export function topColumns(totals: Totals): Column<TopRow>[] {
  const pair = (measure: Measure) => [
    { ...valueColumn(TITLES[measure], totals, (row) => row[measure]), sort: sorting(measure) },
    shareColumn(measure, totals),
  ];
  return [...pair("flat"), ...pair("cum"), ...nameColumns(sorting("name"))];
}

/** The rows of a call tree have one order, so these do not sort. */
export function treeCostColumns(totals: Totals): Column<TopRow>[] {
  if (totals.before !== undefined) {
    return changeColumns(totals, "cum", false).map((column) => ({ ...column, sort: undefined }));
  }
  return [
    valueColumn(TITLES.cum, totals, (row) => row.cum),
    shareColumn("cum", totals),
    valueColumn(TITLES.flat, totals, (row) => row.flat),
  ];
}

export function compareColumns(totals: Totals): Column<TopRow>[] {
  const measure = option("sort") === "cum" ? "cum" : "flat";
  return [...changeColumns(totals, measure, profileMeta().run_count > 0), ...nameColumns()];
}

/** Before, after and percent are those of the measure that the rows are sorted by. */
function changeColumns(totals: Totals, measure: Measure, hasIntervals: boolean): Column<TopRow>[] {
  const changeWidth = Math.max(72, valueWidth(totals));
  const larger = Math.max(totals.before ?? 0, totals.after ?? 0);
  const before = (row: TopRow, of = measure) => row[`before_${of}`] ?? 0;
  const after = (row: TopRow, of = measure) => row[`after_${of}`] ?? 0;
  const change = (of: Measure): Column<TopRow> => ({
    ...numberColumn(
      `${TITLES[of]} change`,
      136,
      (row) => {
        const amount = after(row, of) - before(row, of);
        const cell = meter(
          formatChange(amount, totals),
          share(amount, larger),
          `${changeClass(amount)} ${noiseClass(of === measure ? row.noise : row.other_noise)}`,
        );
        cell.style.setProperty("--meter-text", `${changeWidth}px`);
        return cell;
      },
      changeWidth + 3 * CELL_PADDING,
    ),
    sort: {
      direction: of === measure ? "descending" : undefined,
      choose: () => navigate(optionChange("sort", of === "cum" ? [of] : [])),
    },
  });
  const interval = numberColumn("95% interval", 132, (row) => formatInterval(row, totals));
  return [
    valueColumn("Before", totals, before),
    valueColumn("After", totals, after),
    change(measure),
    numberColumn("Percent", 72, (row) => {
      const title = row.noise ? "Within noise" : "";
      const className = `${changeClass(after(row) - before(row))} ${noiseClass(row.noise)}`;
      return h("span", { className, title }, formatGrowth(before(row), after(row)));
    }),
    ...(hasIntervals ? [interval] : []),
    change(measure === "flat" ? "cum" : "flat"),
  ];
}

/** The fields `leading`, and then the costs. Noise and intervals are of the sorted measure. */
export function costsCsv<Row extends TopRow>(
  rows: Row[],
  totals: Totals,
  leading: (keyof Row & string)[],
): string {
  const fields = leading.map((name): CsvField<Row> => [
    name,
    (row) => row[name] as string | number,
  ]);
  const addValue = (name: string, value: (row: Row) => number) =>
    fields.push([name, (row) => unscaled(value(row), totals)]);
  for (const of of MEASURES) {
    if (totals.before === undefined) {
      addValue(of, (row) => row[of]);
      continue;
    }
    const before = (row: Row) => row[`before_${of}`] ?? 0;
    const after = (row: Row) => row[`after_${of}`] ?? 0;
    addValue(`before_${of}`, before);
    addValue(`after_${of}`, after);
    addValue(`change_${of}`, (row) => after(row) - before(row));
  }
  if (rows.some(({ margin }) => margin !== undefined)) {
    fields.push(
      ["margin", ({ margin }) => (typeof margin === "number" ? unscaled(margin, totals) : "")],
      ["percent_low", (row) => row.percent_low ?? ""],
      ["percent_high", (row) => row.percent_high ?? ""],
    );
  }
  if (totals.before !== undefined) fields.push(["noise", (row) => String(row.noise)]);
  const cells = (row: Row) => fields.map(([, cell]) => cell(row));
  return csv([fields.map(([name]) => name), ...rows.map(cells)]);
}
