// The page of `check --html`.

function summary() {
  const figure = (value, name) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  return el(
    "header",
    {},
    el("h1", {}, data.model, " ", verdictBadge(data.verdict, data.properties.length, data.left_out)),
    el(
      "dl",
      { class: "figures" },
      ["states", "transitions", "depth"].map((name) => figure(grouped(data[name]), name)),
      figure(data.elapsed, "time"),
      figure(data.memory, "memory"),
    ),
    data.is_reduced && el("p", { class: "muted" }, "The counts are up to symmetry."),
    data.is_order_reduced &&
      el("p", { class: "muted" }, "The counts are of what partial-order reduction kept, and a trace may not be the shortest."),
    data.cut_off && el("p", { class: "muted cut-off" }, `${data.cut_off}.`),
    data.shortfall && el("p", { class: "muted" }, `${data.shortfall}.`),
    leftOutNote(data.left_out),
  );
}

function properties() {
  const link = (name, text) => {
    if (!text) return null;
    const index = data.traces.findIndex((trace) => trace.property === name && trace.headline === text);
    return index < 0 ? prose(text) : el("a", { href: `#trace-${index}` }, prose(text));
  };
  const row = (...cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)));
  const rows = data.properties.map(({ name, kind, verdict, vacuous, headline }) =>
    row([badge(verdict), vacuous && [" ", badge("vacuous")]], kind, el("code", {}, name), link(name, headline)),
  );
  const fault = data.traces.find((trace) => trace.property === null);
  if (fault) rows.push(row(badge("violated"), "fault", null, link(null, fault.headline)));
  rows.push(...data.left_out.map(({ name, kind }) => row(badge("not checked", "incomplete"), kind, el("code", {}, name), null)));
  const table = rows.length ? el("table", { class: "verdicts" }, el("tbody", {}, rows)) : el("p", {}, "The model has none.");
  return card("properties", "Properties", table, doubtList(data.doubts));
}

function traceCard(trace, index) {
  const title = [badge(trace.is_failure ? "counterexample" : "witness"), " ", prose(trace.headline)];
  return card(`trace-${index}`, title, remarkList(trace.remarks), trace.steps.length > 0 && traceView(trace));
}

function coverage() {
  const most = data.rules.reduce((most, rule) => Math.max(most, rule.fired), 1);
  const unfired = data.shortfall ? "not yet" : data.is_order_reduced ? "not fired" : "never enabled";
  const row = ({ name, fired }) =>
    el(
      "tr",
      {},
      el("th", {}, el("code", {}, name)),
      el("td", { class: "count" }, grouped(fired)),
      el("td", { class: "meter" }, fired ? el("span", { class: "bar", style: `width: ${(100 * fired) / most}%` }) : badge(unfired, "vacuous")),
    );
  return card("coverage", "How often each rule fired", el("table", { class: "coverage" }, el("tbody", {}, data.rules.map(row))));
}

function levels() {
  const MOST_BARS = 100;
  const span = Math.ceil(data.levels.length / MOST_BARS);
  const bars = [];
  for (let start = 0; start < data.levels.length; start += span) {
    const sizes = data.levels.slice(start, start + span);
    const depths = sizes.length > 1 ? `depths ${start} to ${start + sizes.length - 1}: up to` : `depth ${start}:`;
    bars.push({ depths, states: Math.max(...sizes) });
  }
  const most = Math.max(1, ...data.levels);
  const column = ({ depths, states }) =>
    el("div", { title: `${depths} ${counted(states, "state")}` }, el("span", { class: "bar", style: `height: ${(100 * states) / most}%` }));
  const axis = ["depth 0", `widest: ${counted(most, "state")} at depth ${data.levels.indexOf(most)}`, `depth ${data.levels.length - 1}`];
  const chart = [el("div", { class: "levels" }, bars.map(column)), el("div", { class: "axis muted" }, axis.map((text) => el("span", {}, text)))];
  const title = bars.length && data.levels.length <= data.depth ? `States at each of the first ${grouped(data.levels.length)} depths` : "States at each depth";
  return card("levels", title, bars.length ? chart : el("p", { class: "muted" }, "No level was finished."));
}

document.title = `${data.model}: ${verdictText(data.verdict, data.properties.length, data.left_out)}`;
document.body.append(
  el(
    "main",
    {},
    summary(),
    properties(),
    data.traces.map(traceCard),
    el("div", { class: "split even" }, coverage(), levels()),
    graphCard(data),
    data.notes.length > 0 && card("notes", "Notes", el("ul", {}, data.notes.map((note) => el("li", {}, prose(note))))),
  ),
);
