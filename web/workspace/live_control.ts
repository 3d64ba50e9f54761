// Says how the server and a live profile's source are doing, and pauses the updates.
import type { Component } from "../core/view";
import { button } from "../widgets/controls";
import { h } from "../widgets/dom";
import { formatClockTime } from "./profile_names";
import {
  currentProfile,
  serverIsLost,
  togglePause,
  updatesArePaused,
  type LiveSource,
} from "./workspace";
import "./workspace.css";

export class LiveControl implements Component {
  private readonly state = h("span", {
    className: "live-state",
    role: "status",
    ariaLabel: "Updates",
  });
  private readonly pause = button("Pause", togglePause, "Stop or resume live updates");
  readonly element = h("div", "field-row", this.state, this.pause);

  update(): void {
    const { live, source } = currentProfile() ?? {};
    const [state, text, cause] = serverIsLost()
      ? ["not_answering", "Disconnected", "profscope does not answer. Is it still running?"]
      : updatesArePaused()
        ? ["paused", "Paused"]
        : [source?.state, source && describeSource(source), source?.cause];
    this.element.hidden = !text;
    this.pause.hidden = !updatesArePaused() && (!live || serverIsLost());
    this.pause.textContent = updatesArePaused() ? "Resume" : "Pause";
    this.state.dataset.state = state;
    this.state.title = cause ?? "";
    // Writing the same text again would have it read aloud at each update.
    if (this.state.textContent !== text) this.state.textContent = text ?? "";
  }
}

function describeSource({ state, since, restarted }: LiveSource): string {
  switch (state) {
    case "live":
      return restarted ? `Live · restarted at ${formatClockTime(restarted)}` : "Live";
    case "waiting":
      return `Waiting since ${formatClockTime(since)}`;
    case "not_answering":
      return `Not answering since ${formatClockTime(since)}`;
    case "ended":
      return "Ended";
  }
}
