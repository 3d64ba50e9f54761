// The engine's flame graph, indexed for drawing and for finding boxes.
import type { NodeName, Totals } from "../core/api";
import { d3 } from "../widgets/d3";
import type { Extent } from "./flame_viewport";

export interface FlameReply extends Totals {
  side?: string;
  zoom_depth: number;
  nodes: Record<"name" | "short" | "key" | "function" | "package", string[]> & {
    library: number[];
  };
  boxes: Record<"node" | "depth" | "start" | "width" | "value" | "self" | "inlined", number[]> & {
    before?: number[];
    after?: number[];
    noise?: number[];
  };
}

/** An index into the reply's boxes. */
export type Box = number;

const ROUNDING = 1e-12;

export class FlameBoxes {
  /** For each depth, from left to right. */
  readonly rows: Box[][] = [];
  /** The value that the full width stands for. */
  readonly span: number;
  private readonly byLeft = d3.bisector((box: Box) => this.left(box));

  constructor(readonly reply: FlameReply) {
    const { depth, start, width } = reply.boxes;
    depth.forEach((level, box) => (this.rows[level] ??= []).push(box));
    for (const row of this.rows) row.sort((a, b) => start[a] - start[b]);
    this.span = width.at(reply.zoom_depth) ?? 0;
  }

  depth(box: Box): number {
    return this.reply.boxes.depth[box];
  }

  /** From 0 to 1, as is `right`. */
  left(box: Box): number {
    return this.reply.boxes.start[box] / this.span;
  }

  right(box: Box): number {
    return Math.min(1, this.left(box) + this.reply.boxes.width[box] / this.span);
  }

  middle(box: Box): number {
    return (this.left(box) + this.right(box)) / 2;
  }

  extent(box: Box): Extent {
    return [this.left(box), this.right(box)];
  }

  /** Missing for the root. */
  node(box: Box): NodeName | undefined {
    const index = this.reply.boxes.node[box];
    if (index < 0) return undefined;
    const { name, short, key, function: functions } = this.reply.nodes;
    return { name: name[index], short: short[index], key: key[index], function: functions[index] };
  }

  at(depth: number, x: number): Box | undefined {
    const box = this.lastBefore(depth, x);
    return box !== undefined && x < this.right(box) ? box : undefined;
  }

  /**
   * Where the children lie that are too narrow to be listed. Left blank, they would read as the
   * box's own time. A comparison's widths do not tell how much that is.
   */
  narrowChildren(box: Box): Extent | undefined {
    const { width, value, self, before } = this.reply.boxes;
    if (before || width[box] !== value[box] || box < this.reply.zoom_depth) return undefined;
    const end = this.right(box) - self[box] / this.span;
    const last = this.lastBefore(this.depth(box) + 1, end - ROUNDING);
    const start = Math.max(this.left(box), last === undefined ? 0 : this.right(last));
    return end - start > ROUNDING ? [start, end] : undefined;
  }

  parent(box: Box): Box | undefined {
    return this.at(this.depth(box) - 1, this.middle(box));
  }

  widestChild(box: Box): Box | undefined {
    return this.widest(this.children(box));
  }

  neighbour(box: Box, direction: 1 | -1): Box | undefined {
    const row = this.rows[this.depth(box)];
    return row[row.indexOf(box) + direction];
  }

  widestOf(key: string): Box | undefined {
    const index = this.reply.nodes.key.indexOf(key);
    if (index < 0) return undefined;
    return this.widest(this.reply.boxes.node.flatMap((node, box) => (node === index ? [box] : [])));
  }

  /** The value of `zoom` that has this box span the view. */
  path(box: Box): string {
    const keys: string[] = [];
    for (let at: Box | undefined = box; at; at = this.parent(at)) {
      keys.push(this.reply.nodes.key[this.reply.boxes.node[at]]);
    }
    return keys.reverse().join(".");
  }

  /** Where an extent of `other` lies here, if one of the two is zoomed within the other. */
  translate(other: FlameBoxes, extent: Extent): Extent | undefined {
    const [here, there] = [this.zoomedBoxOf(other), other.zoomedBoxOf(this)];
    if (here !== undefined) return extent.map(d3.scaleLinear(this.extent(here))) as Extent;
    if (there !== undefined)
      return extent.map(d3.scaleLinear(other.extent(there), [0, 1])) as Extent;
    return undefined;
  }

  private zoomedBoxOf(other: FlameBoxes): Box | undefined {
    if (other.reply.zoom_depth < this.reply.zoom_depth) return undefined;
    let box: Box | undefined = 0;
    for (let depth = 1; depth <= other.reply.zoom_depth && box !== undefined; depth++) {
      box = this.children(box).find((child) => this.node(child)?.key === other.node(depth)?.key);
    }
    return box;
  }

  private lastBefore(depth: number, x: number): Box | undefined {
    const row = this.rows[depth] as Box[] | undefined;
    return row?.[this.byLeft.right(row, x) - 1];
  }

  private children(box: Box): Box[] {
    return (this.rows.at(this.depth(box) + 1) ?? []).filter((child) => this.parent(child) === box);
  }

  private widest(boxes: Box[]): Box | undefined {
    return d3.greatest(boxes, (box) => this.right(box) - this.left(box));
  }
}
