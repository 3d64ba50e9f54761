import type { MenuItem } from "../widgets/menu";
import { reportFailure } from "../widgets/toast";
import { h } from "../widgets/dom";
import type { Scale } from "./api";
import { query } from "./query";
import type { Changes } from "./state";

const LINK_LIFETIME_MS = 60_000;

export function saveFile(fileName: string, content: Blob | string): void {
  const url = URL.createObjectURL(typeof content === "string" ? new Blob([content]) : content);
  h("a", { href: url, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(url), LINK_LIFETIME_MS);
}

/** An item for the Download menu. */
export function download(
  label: string,
  fileName: string,
  make: () => Blob | string | Promise<Blob | string>,
): MenuItem {
  return { label, run: () => reportFailure(async () => saveFile(fileName, await make())) };
}

/** Downloads a `format` of the API's `export` view. */
export function exported(
  label: string,
  fileName: string,
  format: string,
  changes: Changes = {},
): MenuItem {
  return download(label, fileName, () => exportText(format, changes));
}

export async function exportText(format: string, changes: Changes): Promise<string> {
  return (await query<{ text: string }>("export", { format, ...changes })).text;
}

export function canvasPng(canvas: HTMLCanvasElement): Promise<Blob> {
  return new Promise((resolve, reject) => {
    canvas.toBlob((blob) =>
      blob ? resolve(blob) : reject(new Error("The picture is too large.")),
    );
  });
}

/** A value of a reply for a CSV file: in the sample type's own unit. */
export function unscaled(value: number, { decimals }: Scale): number {
  return value / 10 ** decimals;
}

/** No cell can become a spreadsheet formula. */
export function csv(rows: (string | number)[][]): string {
  const cell = (value: string | number) =>
    typeof value === "number"
      ? String(value)
      : `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  return rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
}
