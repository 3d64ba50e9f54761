// Goes into a call graph's SVG. In a browser the wheel zooms, a drag pans, a double click fits.
(() => {
  const svg = document.documentElement;
  if (!(svg instanceof SVGSVGElement)) return;
  const whole = svg.getAttribute("viewBox");
  const pointAt = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM().inverse());
  svg.setAttribute("width", "100%");
  svg.setAttribute("height", "100%");
  svg.style.userSelect = "none";

  const zoom = (event) => {
    event.preventDefault();
    const { x, y, width, height } = svg.viewBox.baseVal;
    const at = pointAt(event.clientX, event.clientY);
    const by = Math.exp(event.deltaY / 500);
    const box = [at.x + (x - at.x) * by, at.y + (y - at.y) * by, width * by, height * by];
    svg.setAttribute("viewBox", box.join(" "));
  };
  const pan = (event) => {
    if (event.buttons !== 1) return;
    const scale = svg.getScreenCTM().a;
    svg.viewBox.baseVal.x -= event.movementX / scale;
    svg.viewBox.baseVal.y -= event.movementY / scale;
  };
  svg.addEventListener("wheel", zoom, { passive: false });
  svg.addEventListener("pointermove", pan);
  svg.addEventListener("dblclick", () => svg.setAttribute("viewBox", whole));
})();
