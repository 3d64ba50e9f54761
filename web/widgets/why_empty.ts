import type { Totals } from "../core/api";
import { profileMeta } from "../core/profile";
import { stateLink } from "./controls";
import { emptyMessage, h } from "./dom";

/** Why a reply has nothing to draw, and where to look instead. */
export function whyEmpty({ type, before, after, whole_total: whole }: Totals): HTMLElement {
  const isUnchanged = Boolean(before) && before === after;
  if (!isUnchanged && whole !== 0) return emptyMessage("The filters leave no samples.");
  const others = profileMeta()
    .sample_types.filter((other) => other.type !== type)
    .flatMap((other, index) => [
      index ? ", " : "Try ",
      stateLink({ si: other.type }, undefined, other.type),
    ]);
  const reason = isUnchanged ? `Nothing changed in ${type}.` : `There are no ${type} samples.`;
  return emptyMessage(reason, h("br"), ...others);
}
