// What the reader should know before trusting the numbers.
import { profileMeta, profileVersion } from "../core/profile";
import { query } from "../core/query";
import { currentView } from "../core/state";
import type { Component } from "../core/view";
import { isSavedPage, pageInfo } from "../page/page_backend";
import type { SymbolsReply } from "../symbols/symbols_view";
import { button, iconButton, stateLink } from "../widgets/controls";
import { fill, h, type Child } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { reportFailure } from "../widgets/toast";
import { compareSnapshots } from "../workspace/opening";
import { distinctName, formatClockTime } from "../workspace/profile_names";
import { canChange, currentProfile, openProfiles, serverRestartTime } from "../workspace/workspace";

interface Notice {
  text: string;
  action?: () => Child;
}

export class Notices implements Component {
  readonly element = h("div", { className: "notices", role: "status" });
  private readonly dismissed = new Set<string>();
  private warnings: string[] = [];
  private symbolsWarning = "";
  private symbolsVersion = "";
  private shown = "";

  update(): void {
    if (this.symbolsVersion !== profileVersion()) void this.checkSymbols();
    this.draw();
  }

  setWarnings(warnings: string[]): void {
    this.warnings = warnings;
    this.draw();
  }

  private async checkSymbols(): Promise<void> {
    const version = (this.symbolsVersion = profileVersion());
    // The symbols view reports any failure.
    const reply = await query<SymbolsReply>("symbols").catch(() => undefined);
    if (version !== this.symbolsVersion) return;
    this.symbolsWarning = reply?.warning.replace(/\n.*/s, "") ?? "";
    this.draw();
  }

  private draw(): void {
    const texts = [
      ...this.warnings,
      ...profileMeta().notes,
      ...(isSavedPage() ? pageInfo().omitted : []),
    ];
    const notices: Notice[] = [
      serverRestart(),
      { text: currentProfile()?.error ?? "" },
      ...failedProfiles(),
      summedSnapshots(),
      {
        text: currentView() === "symbols" ? "" : this.symbolsWarning,
        action: () => stateLink({}, "symbols", "See why"),
      },
      ...texts.map((text) => ({ text })),
    ].filter(({ text }) => text && !this.dismissed.has(text));
    const wanted = JSON.stringify(notices);
    if (wanted !== this.shown) fill(this.element, ...notices.map((notice) => this.row(notice)));
    this.shown = wanted;
  }

  private row({ text, action }: Notice): HTMLElement {
    const dismiss = iconButton("close", "Dismiss", () => {
      this.dismissed.add(text);
      this.draw();
    });
    return h(
      "div",
      "notice",
      icon("info"),
      h("p", "", text),
      action?.(),
      h("span", "spacer"),
      dismiss,
    );
  }
}

function serverRestart(): Notice {
  const time = serverRestartTime();
  const text =
    time &&
    `profscope was restarted at ${formatClockTime(time)}. This page now shows what it has open since.`;
  return { text: text || "" };
}

/** They may have been opened together with the one on screen. */
function failedProfiles(): Notice[] {
  return openProfiles()
    .filter(({ state }) => state === "failed")
    .map((profile) => ({ text: `${distinctName(profile)} could not be opened: ${profile.error}` }));
}

function summedSnapshots(): Notice {
  const profile = currentProfile();
  if (!profile?.summed_snapshots) return { text: "" };
  const compare = () => reportFailure(() => compareSnapshots(profile));
  return {
    text: `${profile.summed_snapshots} heap snapshots were summed, so memory that stayed in use counts once for each.`,
    action: () =>
      canChange() && profile.can_recapture && button("Compare the last with the first", compare),
  };
}
