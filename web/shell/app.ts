// Decides what is on the page: the start screen, or the workbench once its profile is known.
import type { Meta } from "../core/api";
import { cancelDetachedWork } from "../core/feed";
import { profileChoice, profileVersion, setProfile, type ProfileIds } from "../core/profile";
import { errorText, queryAlone } from "../core/query";
import {
  currentView,
  navigate,
  notifyStateChange,
  onStateChange,
  parameter,
  watchLocation,
  withChanges,
} from "../core/state";
import { findView, firstView } from "../registry";
import { browseCommandLineStore } from "../stores/store_picker";
import { h } from "../widgets/dom";
import { faviconUrl } from "../widgets/icons";
import { reportFailure } from "../widgets/toast";
import { acceptDroppedFiles } from "../workspace/open_form";
import { StartScreen } from "../workspace/start_screen";
import {
  baselineProfile,
  currentProfile,
  refreshWorkspace,
  workspaceChoice,
  workspaceVersion,
} from "../workspace/workspace";
import { Header } from "./header";
import "./shell.css";
import { listenForShortcuts } from "./shortcuts";
import { Workbench } from "./workbench";

export class App {
  private readonly startScreen = new StartScreen();
  private readonly workbench = new Workbench();
  private readonly header = new Header(this.workbench);
  /** The profile and baseline that `meta` describes. */
  private loadedChoice = "";
  private requestedVersion = "";
  private meta?: Meta;
  private failure?: { error: unknown; version: string };
  /** Nobody has chosen a view, so the profile may. A redirect comes from the server's root. */
  private wantsFirstView = performance
    .getEntriesByType("navigation")
    .some((entry) => (entry as PerformanceNavigationTiming).redirectCount > 0);

  async start(): Promise<void> {
    document.head.append(h("link", { rel: "icon", href: faviconUrl() }));
    document.body.append(this.header.element);
    watchLocation();
    onStateChange(() => this.update());
    acceptDroppedFiles();
    listenForShortcuts(this.workbench);
    await refreshWorkspace().catch((error: unknown) => this.fail(error));
    reportFailure(browseCommandLineStore);
  }

  private update(): void {
    const sides = [currentProfile(), ...(parameter("baseline") ? [baselineProfile()] : [])];
    const unready = sides.findIndex((profile) => profile?.state !== "ready");
    if (unready >= 0) {
      this.wantsFirstView ||= sides[0] === undefined;
      this.header.update(undefined);
      this.startScreen.show(sides[unready]);
      this.present(this.startScreen.element);
      return;
    }
    if (this.requestedVersion !== workspaceVersion()) void this.loadMeta();
    if (this.loadedChoice !== workspaceChoice()) {
      if (this.failure?.version === workspaceVersion()) this.fail(this.failure.error);
      return;
    }
    this.header.update(this.meta);
    this.present(this.workbench.element);
    this.workbench.update();
  }

  private present(screen: HTMLElement): void {
    if (screen.isConnected) return;
    this.header.element.nextElementSibling?.closest("main")?.remove();
    this.header.element.after(screen);
    cancelDetachedWork();
  }

  private async loadMeta(): Promise<void> {
    const version = (this.requestedVersion = workspaceVersion());
    const ids = { profile: currentProfile()?.id ?? null, baseline: baselineProfile()?.id ?? null };
    try {
      const meta = await queryAlone<Meta>(
        "meta",
        withChanges(new URLSearchParams(), profileChoice(ids)),
      );
      if (version === this.requestedVersion) this.adopt(meta, version, ids);
    } catch (error) {
      if (version === this.requestedVersion) this.fail(error);
    }
  }

  private adopt(meta: Meta, version: string, ids: ProfileIds): void {
    const isSwitch = profileVersion() !== "" && this.loadedChoice !== workspaceChoice();
    setProfile(meta, version, ids);
    this.meta = meta;
    // What suited another profile may not suit this one.
    const view = findView(currentView());
    const isUnsuited = isSwitch && (view === undefined || !view.available(meta));
    const isUnchosen = (this.wantsFirstView || isSwitch) && currentView() === "flamegraph";
    if (isUnsuited || isUnchosen) navigate({}, { view: firstView(meta).name, replace: true });
    this.wantsFirstView = false;
    this.loadedChoice = workspaceChoice();
    notifyStateChange();
  }

  private fail(error: unknown): void {
    this.loadedChoice = "";
    this.failure = { error, version: workspaceVersion() };
    this.header.update(undefined);
    this.startScreen.showFailure(errorText(error));
    this.present(this.startScreen.element);
  }
}
