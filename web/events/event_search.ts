// The search of the spans and events. The toolbar's own counts functions, so it only stands in.
import { isOn } from "../core/profile";
import { navigate, parameter, type Changes } from "../core/state";
import type { Component } from "../core/view";
import { showValue, switchControl, textField } from "../widgets/controls";
import { h } from "../widgets/dom";
import { icon } from "../widgets/icons";

export function eventSearchTerms(): Changes {
  return { q: parameter("event_q") || parameter("q") || null, regex: isOn("regex") ? "t" : null };
}

export function eventSearchBox(): Component {
  const input = textField("Find spans and events");
  const regex = switchControl("regex", ".*", "Regular expression");
  input.oninput = () => navigate({ event_q: input.value || null }, { replace: true });
  return {
    element: h("div", "search", icon("search"), input, regex.element),
    update() {
      showValue(input, parameter("event_q"));
      regex.update();
    },
  };
}
