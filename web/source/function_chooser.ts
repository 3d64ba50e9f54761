// Which functions the source, disassembly and peek views are about.
import { optionValues } from "../core/profile";
import { selectedKey } from "../core/selection";
import { navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { button, form, showValue, textField } from "../widgets/controls";

/** What was typed, else the selection, else the focus, as in pprof. Else the hottest. */
export function chosenFunctions(): Changes {
  if (parameter("match")) return { match: parameter("match") };
  if (selectedKey()) return { key: selectedKey() };
  return { match: optionValues("f").at(-1) ?? null };
}

export class FunctionChooser implements Component {
  private readonly field = textField("Functions to show", "Functions (regular expression)");
  private readonly hottest = button("Show the hottest", () =>
    navigate({ match: null, sel: null, line: null }),
  );
  readonly element = form(
    "field-row function-chooser",
    () => navigate({ match: this.field.value || null, line: null }),
    this.field,
    this.hottest,
  );

  update(): void {
    showValue(this.field, parameter("match"));
    this.hottest.hidden = !parameter("match") && !selectedKey();
  }
}
