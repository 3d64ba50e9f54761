import type { MenuItem } from "../widgets/menu";
import type { Meta, SampleType } from "./api";

/** A part of the page that follows the state. */
export interface Component {
  readonly element: HTMLElement;
  /** Called once it is in the page, and after each change of the URL, the search or the profile. */
  update(): void;
}

/** What the search finds in a view that does not list functions. */
export interface ViewMatches {
  /** "4 bands" */
  summary: string;
  /** Selects the next or the previous. */
  step(by: 1 | -1): void;
}

export interface View extends Component {
  matches?(): ViewMatches | undefined;
  /** Its part of the Download menu. */
  downloads?(): MenuItem[];
  /** Releases what does not go with the element, such as a worker. Feeds cancel themselves. */
  destroy?(): void;
}

export interface ViewEntry {
  /** In URLs: /ui/NAME. */
  name: string;
  title: string;
  /** The key that opens it. A view with none is listed under "More". */
  shortcut?: string;
  /** Whether the details of the selected function go beside it. */
  hasDetails?: boolean;
  /** Its own keys and gestures, for the help: [keys, meaning]. */
  help?: [string, string][];
  available(meta: Meta): boolean;
  /** For a view that cannot show every sample type. */
  showsType?: (type: SampleType) => boolean;
  /** Whether it is the first screen for this profile, in place of the flame graph. */
  isFirst?(meta: Meta): boolean;
  create(): View;
}
