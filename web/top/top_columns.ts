import type { Costs, NodeName, NodeOrigin, Totals } from "../core/api";
import {
  abridged,
  changeClass,
  formatChange,
  formatGrowth,
  formatPercent,
  formatValue,
  share,
} from "../core/format";
import { isOn, option, optionChange } from "../core/profile";
import { navigate, parameter } from "../core/state";
import { h, meter } from "../widgets/dom";
import { packageSwatch } from "../widgets/swatch";
import type { Column } from "../widgets/virtual_table";

export type TopRow = NodeName & NodeOrigin & Costs & { noise?: boolean };

type Measure = "flat" | "cum";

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

function nameColumns(sort?: Column<TopRow>["sort"]): Column<TopRow>[] {
  const name = (row: TopRow) =>
    h(
      "span",
      { title: row.name },
      packageSwatch(row),
      row.short,
      // What the package does not tell: overloads and instances may share a short name.
      !row.name.endsWith(row.short) && h("span", "full-name", abridged(row.name)),
    );
  const home = (row: TopRow) =>
    h("span", { className: "package-name", title: row.package }, h("bdi", "", row.package));
  return [
    { title: "Name", width: "minmax(220px, 2fr)", sort, cell: name },
    { title: "Package", width: "minmax(0, 1fr)", cell: home },
  ];
}

function numberColumn(title: string, width: number, cell: Column<TopRow>["cell"]): Column<TopRow> {
  // In a narrow table the numbers give up some room, to keep the names in view.
  return { title, width: `minmax(${0.8 * width}px, ${width}px)`, isNumber: true, cell };
}

export function topColumns(totals: Totals): Column<TopRow>[] {
  const pair = (measure: Measure) => [
    {
      ...numberColumn(TITLES[measure], 80, (row) => formatValue(row[measure], totals)),
      sort: sorting(measure),
    },
    numberColumn("", 112, ({ [measure]: value }) =>
      meter(formatPercent(value, totals.total), share(value, totals.total), "muted"),
    ),
  ];
  return [...pair("flat"), ...pair("cum"), ...nameColumns(sorting("name"))];
}

/** Before, after and percent are those of the measure that the rows are sorted by. */
export function compareColumns(totals: Totals): Column<TopRow>[] {
  const measure: Measure = option("sort") === "cum" ? "cum" : "flat";
  const larger = Math.max(totals.before ?? 0, totals.after ?? 0);
  const before = (row: TopRow, of = measure) => row[`before_${of}`] ?? 0;
  const after = (row: TopRow, of = measure) => row[`after_${of}`] ?? 0;
  const change = (of: Measure): Column<TopRow> => ({
    ...numberColumn(`${TITLES[of]} change`, 136, (row) => {
      const amount = after(row, of) - before(row, of);
      const className = `change-meter ${changeClass(amount)}`;
      return meter(formatChange(amount, totals), share(amount, larger), className);
    }),
    sort: {
      direction: of === measure ? "descending" : undefined,
      choose: () => navigate(optionChange("sort", of === "cum" ? [of] : [])),
    },
  });
  return [
    numberColumn("Before", 80, (row) => formatValue(before(row), totals)),
    numberColumn("After", 80, (row) => formatValue(after(row), totals)),
    change(measure),
    numberColumn("Percent", 72, (row) => {
      const title = row.noise ? "Within sampling noise" : "";
      const className = changeClass(after(row) - before(row));
      return h("span", { className, title }, formatGrowth(before(row), after(row)));
    }),
    change(measure === "flat" ? "cum" : "flat"),
    ...nameColumns(),
  ];
}
