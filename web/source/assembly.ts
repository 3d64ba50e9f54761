import type { Costs, Totals } from "../core/api";
import { baseName } from "../core/format";
import { h } from "../widgets/dom";
import type { Margin } from "./margin";

export interface Instruction extends Costs {
  address: string;
  text: string;
  function: string;
  file: string;
  line: number;
  gap: boolean;
}

export interface Routine extends Costs {
  name: string;
  binary: string;
  instructions: Instruction[];
}

export interface DisasmReply extends Totals {
  function_count: number;
  problems: string[];
  routines: Routine[];
}

/** Each run of instructions from one line says where it is from. */
export function instructionRows(instructions: Instruction[], margin: Margin): HTMLElement[] {
  let previous = "";
  return instructions.map((instruction) => {
    const { address, text, file, line, gap } = instruction;
    const origin = line > 0 ? `${baseName(file)}:${line}` : "";
    const [, mnemonic = "", operands = ""] = /^(\s*\S*)(.*)$/s.exec(text) ?? [];
    const title = instruction.function;
    const row = margin.row(
      instruction,
      h("span", "address", address),
      h("code", "instruction", h("span", "syntax-keyword", mnemonic), operands),
      origin !== previous && h("span", { className: "origin", title }, origin),
    );
    previous = origin;
    row.classList.toggle("after-gap", gap);
    return row;
  });
}
