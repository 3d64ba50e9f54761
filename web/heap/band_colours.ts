import { mix } from "../widgets/colour";
import { d3 } from "../widgets/d3";
import { isDark, themeToken } from "../widgets/theme";
import type { Band } from "./heap_reply";

// Without its grey, which stands for the rest.
const HUES = d3.schemeTableau10.slice(0, 9);

/** A band keeps its colour while it is charted, however live updates and filters reorder them. */
export class BandColours {
  private slots = new Map<string, number>();

  assign(bands: Band[]): void {
    const names = new Set(bands.filter(({ other }) => !other).map(({ name }) => name));
    this.slots = new Map([...this.slots].filter(([name]) => names.has(name)));
    const taken = new Set(this.slots.values());
    let free = 0;
    for (const name of names) {
      if (this.slots.has(name)) continue;
      while (taken.has(free)) free++;
      this.slots.set(name, free++);
    }
  }

  of(name: string): string {
    const slot = this.slots.get(name);
    if (slot === undefined) return mix(themeToken("surface"), themeToken("faint"), 0.45);
    const hue = HUES[slot % HUES.length];
    const round = Math.floor(slot / HUES.length) % 3;
    const shade = [hue, mix(hue, "#ffffff", 0.45), mix(hue, "#000000", 0.35)][round];
    return isDark() ? mix(shade, themeToken("surface"), 0.14) : shade;
  }
}
