// Says that the profile is still growing, and pauses its updates.
import type { Component } from "../core/view";
import { isSavedPage } from "../page/page_backend";
import { button } from "../widgets/controls";
import { h } from "../widgets/dom";
import { currentProfile, serverIsLost, togglePause, updatesArePaused } from "./workspace";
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
    const isPaused = updatesArePaused();
    const state = isPaused ? "Paused" : serverIsLost() ? "Disconnected" : "Live";
    this.element.hidden = isSavedPage() || !(currentProfile()?.live || isPaused);
    // Writing the same text again would have it read aloud at each update.
    if (this.state.dataset.state === state) return;
    this.state.textContent = this.state.dataset.state = state;
    this.pause.textContent = isPaused ? "Resume" : "Pause";
  }
}
