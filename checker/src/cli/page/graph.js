// The card with the state graph: what it holds, its picture, and a panel for the chosen state.

/** In a graph with more arrows than this, only those of counterexamples have labels. The panel has them all. */
const MOST_LABELLED = 60;
const LONGEST_LABEL = 40;

function graphCard({ graph, states }) {
  if (graph.refusal) return card("graph", "State graph", el("p", { class: "muted" }, prose(graph.refusal)));
  const { nodes, edges } = graph;
  const panel = el("div", { class: "pane", tabindex: -1 });
  const { picture, circles, arrows } = graphPicture(graph, select);
  const frame = el("div", { class: "drawing" }, picture);
  let selected = 0;
  function select(number) {
    selected = number;
    circles.forEach((circle, other) => circle.classList.toggle("selected", other === number));
    arrows.forEach((arrow, index) => arrow.classList.toggle("selected", edges[index].from === number));
    show(panel, graphPanel(graph, number, follow));
  }
  function follow(number) {
    select(number);
    panel.focus({ preventScroll: true });
    reveal();
  }
  /** Scrolls the frame to the chosen state, but not the page. */
  function reveal() {
    const [inner, outer] = [circles[selected], frame].map((node) => node.getBoundingClientRect());
    if (inner.left < outer.left || inner.right > outer.right) frame.scrollLeft += inner.left - outer.left - outer.width / 2;
    if (inner.top < outer.top || inner.bottom > outer.bottom) frame.scrollTop += inner.top - outer.top - outer.height / 2;
  }
  const toggleFit = (event) => {
    frame.classList.toggle("fitted", event.target.checked);
    reveal();
  };
  const fit = el("label", { class: "muted fit" }, el("input", { type: "checkbox", onchange: toggleFit }), "Fit the whole graph");
  new ResizeObserver(() => {
    const overflows = frame.scrollWidth > frame.clientWidth || frame.scrollHeight > frame.clientHeight;
    fit.classList.toggle("needed", overflows || frame.matches(".fitted"));
    reveal();
  }).observe(frame);
  select(0);
  const counts = `${counted(states, "state")} that the search counted, and ${counted(graph.transitions, "transition")}`;
  return card(
    "graph",
    "State graph",
    el("p", { class: "counts" }, `It shows the ${counts}. `, graph.differences.map((line) => `${line}. `)),
    el("p", { class: "muted" }, graphKey(graph, picture)),
    fit,
    el("div", { class: "split" }, frame, panel),
  );
}

/** The sentences that explain what this picture has. */
const graphKey = ({ nodes, edges, transitions }, picture) => [
  transitions > edges.filter((edge) => nodes[edge.from].is_counted).length && "Transitions between the same two states share an arrow. ",
  picture.querySelector(".failing, .on-trace, .on-loop") && "Red marks failing states and the steps of counterexamples. ",
  picture.querySelector(".cut") && "A dashed state has steps that are not drawn. ",
  picture.querySelector(".uncounted") && "A dotted state is not counted. ",
  picture.querySelector(".tag") && "A long arrow ends at a tag that names its state. ",
  edges.length > MOST_LABELLED && "Only the arrows of counterexamples have labels. ",
  "Choose a state to see its fields and steps.",
];

function graphPanel({ nodes, edges }, number, follow) {
  const node = nodes[number];
  const exit = (edge) =>
    el("button", { class: "choice", onclick: () => follow(edge.to) }, el("span", { class: "label" }, edge.labels.join(", ")), ` → state ${edge.to}`);
  const standing = beyondBadge(node) || (!node.is_counted && badge("not counted", "beyond"));
  return [
    el("h3", {}, `State ${number} `, node.problems.map((problem) => badge(problem, "violated")), standing),
    stateTable(node.fields),
    zerosNote(node),
    el("div", { class: "choices" }, edges.filter((edge) => edge.from === number).map(exit)),
  ];
}

function graphPicture({ nodes, edges }, select) {
  const font = `11px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const box = (lines) => {
    const width = Math.max(0, ...lines.map((line) => ruler.measureText(line).width + 8));
    return { lines, width, height: lines.length * LINE_HEIGHT };
  };
  const shortened = (line) => ([...line].length > LONGEST_LABEL ? `${[...line].slice(0, LONGEST_LABEL - 1).join("")}…` : line);
  const boxes = edges.map(({ from, to, labels, role }) => {
    const isLabelled = edges.length <= MOST_LABELLED || role !== "none";
    return { from, to, label: box(isLabelled ? labels.map(shortened) : []), tag: box([`to ${to}`]) };
  });
  const { width, height, centres, arrows: places } = layOut(nodes.length, boxes);

  const written = ({ lines, width, height }, { x, y }, attributes) =>
    svg(
      "g",
      { ...attributes, transform: `translate(${x} ${y - height / 2})` },
      svg("rect", { x: -width / 2, width, height, rx: 4 }),
      lines.map((line, index) => svg("text", { y: (index + 0.5) * LINE_HEIGHT }, line)),
    );
  const arrows = edges.map((edge, index) => {
    const [{ label, tag }, place] = [boxes[index], places[index]];
    return svg(
      "g",
      { class: `edge on-${edge.role}` },
      svg("title", {}, edge.labels.join(", ")),
      svg("path", { d: place.path, "marker-end": "url(#head)" }),
      label.lines.length > 0 && written(label, place.label, { class: "edge-label" }),
      place.tag && written(tag, place.tag, { class: "tag", onclick: () => circles[edge.to].focus() }),
    );
  });
  const circles = nodes.map((node, number) => {
    const attributes = {
      class: classes("node", { initial: node.depth === 0, failing: node.problems.length > 0, cut: node.is_cut, uncounted: !node.is_counted }),
      transform: `translate(${centres[number].x} ${centres[number].y})`,
      role: "button",
      "aria-label": [`State ${number}`, ...node.problems].join(", "),
      tabindex: 0,
      onclick: () => select(number),
      onfocus: () => select(number),
    };
    return svg("g", attributes, svg("circle", { r: RADIUS }), svg("text", {}, String(number)));
  });
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" },
    svg("path", { d: "M0,0 L10,5 L0,10 z" }),
  );
  const attributes = { viewBox: `0 0 ${width} ${height}`, style: `--width: ${width}px; font: ${font}`, role: "group", "aria-label": "The state graph" };
  return { picture: svg("svg", attributes, head, arrows, circles), circles, arrows };
}
