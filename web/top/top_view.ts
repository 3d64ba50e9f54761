import { formatPlural } from "../core/format";
import type { View } from "../core/view";
import { viewBar } from "../widgets/controls";
import { h } from "../widgets/dom";
import type { MenuItem } from "../widgets/menu";
import { nodeCountControl } from "./node_count";
import { TopTable } from "./top_table";

export class TopView implements View {
  private readonly limit = nodeCountControl("Every node");
  private readonly count = h("span", "muted");
  private readonly table = new TopTable((rows) => {
    this.count.textContent = formatPlural(rows, "row");
  });
  readonly element = h("div", "panel", viewBar(this.limit.element, this.count), this.table.element);

  update(): void {
    this.limit.update();
    this.table.update();
  }

  downloads(): MenuItem[] {
    return this.table.downloads();
  }
}
