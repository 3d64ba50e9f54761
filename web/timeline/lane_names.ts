// The names beside the lanes, which open and close them.
import { formatDuration, formatValue } from "../core/format";
import { withFilter } from "../core/profile";
import { navigate, parameter } from "../core/state";
import { ROW_HEIGHT } from "../flame/flame_paint";
import { h } from "../widgets/dom";
import { icon } from "../widgets/icons";
import { openMenu, type MenuItem } from "../widgets/menu";
import type { Lane, TimelineReply } from "./timeline_reply";

const CHARACTER_WIDTH = 7;

export function setAllLanes(state: "open" | "closed"): void {
  navigate({ open: null, closed: null, [state]: "all" });
}

function setLane({ key }: Lane, isOpen: boolean): void {
  const list = (name: string, isListed: boolean) => {
    const others = parameter(name)
      .split(".")
      .filter((other) => other && other !== key);
    return (isListed ? [...others, key] : others).join(".") || null;
  };
  navigate({ open: list("open", isOpen), closed: list("closed", !isOpen) }, { replace: true });
}

export function laneActions({ filter }: Lane): MenuItem[] {
  if (!filter) return [];
  return [
    { label: "Only this thread", run: () => navigate(withFilter("tf", filter)) },
    { label: "Ignore this thread", run: () => navigate(withFilter("ti", filter)) },
  ];
}

/** In pixels, a little more than the longest of the names takes. */
export function nameWidth({ lanes }: TimelineReply): number {
  return Math.max(0, ...lanes.map(({ name }) => name.length)) * CHARACTER_WIDTH;
}

/** As tall as the lane. Its name stays in view while any of the lane does. */
export function laneName(lane: Lane, reply: TimelineReply): HTMLElement {
  const weight =
    lane.kind === "samples" ? formatValue(lane.value, reply) : formatDuration(lane.value);
  const name = h(
    lane.can_open ? "button" : "div",
    { className: "lane-name", title: lane.name },
    lane.can_open && icon("chevron"),
    h("span", "ellipsis", lane.name),
    lane.value > 0 && h("span", "muted number", weight),
  );
  name.dataset.key = lane.key;
  if (lane.can_open) {
    name.ariaExpanded = String(lane.open);
    name.onclick = () => setLane(lane, !lane.open);
  }
  if (lane.filter) {
    name.oncontextmenu = (event) => openMenu(event, [laneActions(lane)], lane.name);
  }
  const more = h(
    "button",
    { className: "lane-name lane-more", onclick: () => setLane(lane, true) },
    `Show ${lane.cut_rows} more rows`,
  );
  const element = h("div", "lane", name, lane.cut_rows > 0 && more);
  element.style.top = `${lane.row * ROW_HEIGHT}px`;
  element.style.height = `${lane.rows * ROW_HEIGHT}px`;
  return element;
}
