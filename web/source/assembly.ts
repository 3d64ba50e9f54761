import type { Costs, Totals } from "../core/api";
import { baseName } from "../core/format";
import { h, type Child } from "../widgets/dom";
import { markRow, type Margin } from "./margin";

export interface Instruction extends Costs {
  address: string;
  text: string;
  function: string;
  file: string;
  line: number;
  source: string;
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

/** "0x16d0 <parse+0x20>", or from GNU objdump "16d0 <parse+0x20>". */
const BRANCH_TARGET = /^(.*?[\s,])(?:0x)?([\da-f]+) (<.*>)$/;

/** Each run of instructions from one line says where it is from. */
export function instructionRows(instructions: Instruction[], margin: Margin): HTMLElement[] {
  const rows = new Map<string, HTMLElement>();
  const listed = new Set(instructions.map(({ address }) => address));

  const operandParts = (operands: string, from: string): Child[] => {
    const [, before, digits = ""] = BRANCH_TARGET.exec(operands) ?? [];
    const target = `0x${digits}`;
    if (!listed.has(target)) return [operands];
    const arrow = BigInt(target) > BigInt(from) ? "↓" : "↑";
    const onclick = () => markRow(rows.get(target));
    return [before, h("button", { className: "link-button", onclick }, `${target} ${arrow}`)];
  };

  let previous = "";
  for (const instruction of instructions) {
    const { address, text, file, line, gap } = instruction;
    const place = line > 0 ? `${baseName(file)}:${line}` : "";
    const [, mnemonic = "", operands = ""] = /^(\s*\S*)(.*)$/s.exec(text) ?? [];
    const keyword = h("span", "syntax-keyword", mnemonic);
    const row = margin.row(
      instruction,
      h("span", "address", address),
      h(
        "code",
        { className: "instruction", title: text },
        keyword,
        ...operandParts(operands, address),
      ),
      place !== previous && h("code", "instruction-source", instruction.source),
      place !== previous && h("span", { className: "origin", title: instruction.function }, place),
    );
    previous = place;
    row.classList.toggle("after-gap", gap);
    rows.set(address, row);
  }
  return [...rows.values()];
}
