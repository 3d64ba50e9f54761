import type { Costs, NodeName, Totals } from "../core/api";
import {
  changeClass,
  formatChange,
  formatGrowth,
  formatPercent,
  formatValue,
  share,
} from "../core/format";
import { isOn, option, optionChange } from "../core/profile";
import { navigate, parameter } from "../core/state";
import { h, withShare } from "../widgets/dom";
import type { Column } from "../widgets/virtual_table";

export type TopRow = NodeName & Costs & { noise?: boolean };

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

function nameColumn(sort?: Column<TopRow>["sort"]): Column<TopRow> {
  return {
    title: "Name",
    width: "minmax(220px, 1fr)",
    sort,
    cell: ({ name, short }) =>
      h("span", { title: name }, short, short !== name && h("span", "full-name", name)),
  };
}

function numberColumn(title: string, width: number, cell: Column<TopRow>["cell"]): Column<TopRow> {
  return { title, width: `${width}px`, isNumber: true, cell };
}

export function topColumns(totals: Totals): Column<TopRow>[] {
  const pair = (measure: Measure) => [
    {
      ...numberColumn(TITLES[measure], 88, (row) => formatValue(row[measure], totals)),
      sort: sorting(measure),
    },
    numberColumn(`${TITLES[measure]} %`, 104, ({ [measure]: value }) =>
      withShare(h("span", "bar", formatPercent(value, totals.total)), share(value, totals.total)),
    ),
  ];
  return [...pair("flat"), ...pair("cum"), nameColumn(sorting("name"))];
}

/** Before, after and percent are those of the measure that the rows are sorted by. */
export function compareColumns(totals: Totals): Column<TopRow>[] {
  const measure: Measure = option("sort") === "cum" ? "cum" : "flat";
  const larger = Math.max(totals.before ?? 0, totals.after ?? 0);
  const before = (row: TopRow, of = measure) => row[`before_${of}`] ?? 0;
  const after = (row: TopRow, of = measure) => row[`after_${of}`] ?? 0;
  const change = (of: Measure): Column<TopRow> => ({
    ...numberColumn(`${TITLES[of]} change`, 124, (row) => {
      const amount = after(row, of) - before(row, of);
      const text = h("span", `bar ${changeClass(amount)}`, formatChange(amount, totals));
      return withShare(text, share(amount, larger));
    }),
    sort: {
      direction: of === measure ? "descending" : undefined,
      choose: () => navigate(optionChange("sort", of === "cum" ? [of] : [])),
    },
  });
  return [
    numberColumn("Before", 88, (row) => formatValue(before(row), totals)),
    numberColumn("After", 88, (row) => formatValue(after(row), totals)),
    change(measure),
    numberColumn("Percent", 72, (row) => {
      const title = row.noise ? "Within sampling noise" : "";
      const className = changeClass(after(row) - before(row));
      return h("span", { className, title }, formatGrowth(before(row), after(row)));
    }),
    change(measure === "flat" ? "cum" : "flat"),
    nameColumn(),
  ];
}
