// Every action does what it says. The parts share one page, and one server for each profile.
import "./actions/filters.mjs";
import "./actions/selection.mjs";
import "./actions/downloads.mjs";
import "./actions/tables.mjs";
