// The one plain script of a saved page. It unpacks the application, whose hash the page's
// Content-Security-Policy also lists.

import { programText } from "./payload";

void programText("app.js").then((text) => {
  const script = document.createElement("script");
  script.type = "module";
  script.textContent = text;
  document.head.append(script);
});
