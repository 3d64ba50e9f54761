import "./widgets/theme.css";
import "./widgets/controls.css";
import { App } from "./shell/app";
import { watchTheme } from "./widgets/theme";

watchTheme();
void new App().start();
