// The top bar: the profile, the tabs, and what can be done with the whole page.
import type { Meta } from "../core/api";
import { download } from "../core/download";
import { baseName } from "../core/format";
import { engineParameters } from "../core/profile";
import { fetchOk } from "../core/query";
import { currentView, href, navigate } from "../core/state";
import type { ViewEntry } from "../core/view";
import { isSavedPage } from "../page/page_backend";
import { findView, VIEWS } from "../registry";
import { button, iconButton, stateLink } from "../widgets/controls";
import { fill, h } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { openMenu } from "../widgets/menu";
import { toggleTheme } from "../widgets/theme";
import { showConfigs } from "../workspace/configs";
import { LiveControl } from "../workspace/live_control";
import { describeDuration, formatTime, showProfileMenu } from "../workspace/profile_menu";
import { hostOf, pageTitle } from "../workspace/profile_names";
import { showSaveDialog } from "../workspace/save_dialog";
import { currentProfile } from "../workspace/workspace";
import { showHelp } from "./shortcuts";
import { showsDetails, toggleDetails, type Workbench } from "./workbench";

export class Header {
  private readonly name = h("strong", "ellipsis");
  private readonly facts = h("span", "ellipsis muted");
  private readonly profile = h(
    "button",
    { className: "profile-button", title: "Profiles", ariaHasPopup: "dialog" },
    h("span", "profile-title", this.name, this.facts),
    icon("chevron"),
  );
  private readonly tabs = h("nav", { className: "tabs", ariaLabel: "Views" });
  private readonly live = new LiveControl();
  private readonly configs = iconButton("star", "Configurations", () => showConfigs(this.configs));
  private readonly download = iconButton("download", "Download", () => this.showDownloads());
  private readonly details = iconButton("pane", "Details pane", toggleDetails);
  private readonly save = button("Save", showSaveDialog, "Save as one HTML file (Ctrl+S)");
  readonly element = h(
    "header",
    "app-header",
    icon("logo"),
    this.profile,
    this.tabs,
    this.live.element,
    this.configs,
    this.download,
    this.details,
    iconButton("theme", "Light or dark", toggleTheme),
    iconButton("help", "Shortcuts", showHelp),
    this.save,
  );
  private shownTabs = "";

  constructor(private readonly workbench: Workbench) {
    this.save.classList.add("primary");
    this.update(undefined);
  }

  /** `meta` is missing while no profile is on screen. */
  update(meta: Meta | undefined): void {
    const view = findView(currentView());
    const name = pageTitle(meta?.is_comparison ?? false);
    this.name.textContent = name || "profscope";
    this.facts.textContent = meta ? summary(meta, name) : "";
    this.profile.onclick = () => showProfileMenu(this.profile, meta);
    document.title = [name, meta && view?.title, "profscope"].filter(Boolean).join(" · ");
    this.live.update();
    this.configs.hidden = this.save.hidden = !meta || isSavedPage();
    this.download.hidden = this.details.hidden = !meta;
    this.details.disabled = !view?.hasDetails;
    this.details.ariaExpanded = String(showsDetails());
    this.drawTabs(meta ? VIEWS.filter((entry) => entry === view || entry.available(meta)) : []);
  }

  private drawTabs(entries: ViewEntry[]): void {
    const isTab = (entry: ViewEntry) =>
      entry.shortcut !== undefined || entry.name === currentView();
    const [tabs, others] = [entries.filter(isTab), entries.filter((entry) => !isTab(entry))];
    const wanted = JSON.stringify([tabs, others].map((list) => list.map(({ name }) => name)));
    if (wanted !== this.shownTabs)
      fill(this.tabs, ...tabs.map(tab), others.length > 0 && moreButton(others));
    this.shownTabs = wanted;
    this.tabs.querySelectorAll("a").forEach((link, index) => {
      link.href = href({}, tabs[index].name);
      link.ariaCurrent = tabs[index].name === currentView() ? "page" : null;
    });
  }

  private showDownloads(): void {
    const profile = download("Filtered profile (.pb.gz)", "profile.pb.gz", async () =>
      (await fetchOk(`download?${engineParameters().toString()}`)).blob(),
    );
    openMenu(
      this.download,
      [this.workbench.downloads(), isSavedPage() ? [] : [profile]],
      "Download",
    );
  }
}

function summary(meta: Meta, name: string): string {
  const binary = baseName(meta.binary);
  // The first mapping of a whole machine's profile may be [vdso].
  const isProgram = binary !== name && !binary.startsWith("[");
  const profile = currentProfile();
  const facts = [profile && hostOf(profile), isProgram && binary, formatTime(meta.time)];
  return [...facts, describeDuration(meta)].filter(Boolean).join(" · ");
}

function tab({ name, title, shortcut }: ViewEntry): HTMLElement {
  const link = stateLink({}, name, title);
  if (shortcut) link.title = `${title} (${shortcut})`;
  return link;
}

function moreButton(entries: ViewEntry[]): HTMLElement {
  const items = entries.map(({ name, title }) => ({
    label: title,
    run: () => navigate({}, { view: name }),
  }));
  const more = h("button", { ariaHasPopup: "menu" }, "More", icon("chevron"));
  more.onclick = () => openMenu(more, [items]);
  return more;
}
