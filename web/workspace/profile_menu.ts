// The open profiles, and what the one on screen says about itself.
import type { Meta } from "../core/api";
import { formatCount, formatDuration } from "../core/format";
import { isOn } from "../core/profile";
import { isSavedPage } from "../page/page_backend";
import { button, iconButton } from "../widgets/controls";
import { h, type Child } from "../widgets/dom";
import { closePopover, openPopover } from "../widgets/popover";
import { reportFailure } from "../widgets/toast";
import { factList } from "../widgets/tooltip";
import { addDebugFileButton, addSourceFolderButton } from "./add_code";
import { showOpenDialog } from "./open_form";
import { closeProfile, recapture, showProfile, toggleBaseline } from "./opening";
import { distinctName, originOf } from "./profile_names";
import {
  baselineProfile,
  canChange,
  currentProfile,
  openProfiles,
  type OpenProfile,
} from "./workspace";

export function formatTime(iso: string): string {
  const style = { dateStyle: "medium", timeStyle: "medium" } as const;
  return iso && new Date(iso).toLocaleString(undefined, style);
}

/** A comparison has one for each side, or none if those are not known. */
export function describeDuration(meta: Meta): string {
  const { before_duration: before, after_duration: after } = meta;
  if (!meta.is_comparison) return meta.duration > 0 ? formatDuration(meta.duration) : "";
  if (!before || !after) return "";
  return (isOn("swap") ? [after, before] : [before, after]).map(formatDuration).join(" → ");
}

export function showProfileMenu(anchor: Element, meta: Meta | undefined): void {
  openPopover(
    anchor,
    "stack profile-menu",
    h("div", { role: "list", ariaLabel: "Open profiles" }, ...openProfiles().map(profileRow)),
    canChange() &&
      h(
        "div",
        "field-row",
        button("Open…", showOpenDialog),
        meta && addSourceFolderButton(),
        meta && addDebugFileButton(),
      ),
    meta && about(meta),
  );
}

function profileRow(profile: OpenProfile): HTMLElement {
  const closing = (action: () => unknown) => () => {
    closePopover();
    reportFailure(async () => await action());
  };
  const isCurrent = profile === currentProfile();
  const isBaseline = profile === baselineProfile();
  const name = h(
    "button",
    { className: "profile-name ellipsis", title: profile.error || profile.name },
    distinctName(profile),
  );
  name.onclick = closing(() => showProfile(profile.id));
  const baseline = button(
    "Baseline",
    closing(() => toggleBaseline(profile)),
    "Compare with this",
  );
  baseline.ariaPressed = String(isBaseline);
  return h(
    "div",
    { className: "field-row profile-row", role: "listitem", ariaCurrent: String(isCurrent) },
    name,
    h("span", "muted", profile.state === "ready" ? originOf(profile) : profile.state),
    !isCurrent && !isSavedPage() && profile.state === "ready" && baseline,
    canChange() &&
      profile.can_recapture &&
      button(
        "Capture again",
        closing(() => recapture(profile)),
      ),
    canChange() &&
      iconButton(
        "close",
        `Close ${profile.name}`,
        closing(() => closeProfile(profile)),
      ),
  );
}

function about(meta: Meta): Child {
  const link = { href: meta.doc_url, target: "_blank", rel: "noreferrer" };
  const lines = (texts: string[]) => h("div", "profile-comments", texts.join("\n"));
  return factList([
    meta.binary !== "" && ["Binary", meta.binary],
    meta.time !== "" && ["Time", formatTime(meta.time)],
    describeDuration(meta) !== "" && ["Duration", describeDuration(meta)],
    ["Samples", formatCount(meta.sample_count) + (meta.is_comparison ? " on both sides" : "")],
    ["Types", meta.sample_types.map(({ type, unit }) => `${type} (${unit})`).join(", ")],
    meta.comments.length > 0 && ["Comments", lines(meta.comments)],
    meta.notes.length > 0 && ["Notes", lines(meta.notes)],
    /^https?:\/\//.test(meta.doc_url) && ["Help", h("a", link, meta.doc_url)],
  ]);
}
