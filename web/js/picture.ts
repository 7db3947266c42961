/** The chain as an SVG file that stands alone. */

/** What the page's style sheet gives the graph, and a file has to carry itself. */
const PROPERTIES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "opacity",
  "paint-order",
  "font-family",
  "font-size",
  "font-style",
  "font-weight",
  "text-anchor",
  "text-decoration",
];

/** Slide programs read only plain colours, not `color(…)`. */
function plain(value: string): string {
  const channels = /^color\(srgb ([\d.]+) ([\d.]+) ([\d.]+)/.exec(value)?.slice(1);
  return channels ? `rgb(${channels.map((channel) => Math.round(Number(channel) * 255)).join(", ")})` : value;
}

export function picture(graph: SVGSVGElement): string {
  const copy = graph.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  graph.querySelectorAll("*").forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of PROPERTIES) copies[index]?.setAttribute(name, plain(style.getPropertyValue(name)));
  });
  copy.querySelectorAll(".dots").forEach((dots) => dots.remove());
  const back = document.createElementNS(graph.namespaceURI, "rect");
  const fill = getComputedStyle(graph.closest(".lab") ?? graph).backgroundColor;
  Object.entries({ width: "100%", height: "100%", fill }).forEach(([name, value]) => back.setAttribute(name, value));
  copy.prepend(back);
  copy.setAttribute("viewBox", `0 0 ${graph.getAttribute("width")} ${graph.getAttribute("height")}`);
  return new XMLSerializer().serializeToString(copy);
}
