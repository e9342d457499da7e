// The page of `explore`.

const [verdict, findings] = [el("span"), el("div", { class: "search" })];
const [outage, problem] = [el("div", { role: "alert" }), el("div", { role: "alert" })];
const [controls, list, state] = [stepControls(goTo), stepList(goTo), statePane(goTo)];
const [restart, choicesTitle] = [el("a", { href: "#" }, "Other initial states"), el("span")];
const choices = el("div", { class: "pane", tabindex: -1 });
const filter = filterBox("Filter choices", () => load(), takeFirstChoice);
const explorer = el(
  "div",
  { class: "explorer", hidden: true },
  card("path", ["Path", restart], controls.node, list.node),
  card("choices", [choicesTitle, filter], choices),
  el("section", { class: "card", id: "state" }, state.node),
);
/** The walk on the screen. */
let walk = null;
/** The latest request. Only its answer is shown. */
let latest = null;
let isStopped = false;

function visit(next, nextEntry) {
  if (isStopped || address(next) === location.hash) return;
  history.pushState(nextEntry, "", address(next));
  onNewAddress();
}

function onNewAddress() {
  filter.value = "";
  load();
}

function goTo(at) {
  const current = addressed();
  if (at >= 0 && at < current.path.length) visit({ ...current, at }, history.state);
}

async function takeFirstChoice() {
  await latest;
  choices.querySelector("a")?.click();
}

/** While the server is stopped, the page and its address stay as they are. */
function setStopped(value) {
  if (value === isStopped) return;
  isStopped = value;
  explorer.classList.toggle("stopped", isStopped);
  show(outage, isStopped && el("p", { class: "problem" }, "The server has stopped. This page keeps the path, and goes on when the server starts again."));
  if (!isStopped) load();
}

/** The walk in the address, cut to what the model can do, with a sentence for each correction. */
async function fetchWalk() {
  let wanted = addressed();
  const notices = [];
  const fetchAnswer = () => ask("/walk", { path: wanted.path, at: wanted.at, loop_start: wanted.loop, filter: filter.value });
  const recover = async (fingerprints) => {
    const { path, problem } = await ask("/recover", { path: wanted.path, fingerprints });
    if (problem) notices.push(`The path was cut short: ${problem}.`);
    wanted = shortened({ ...wanted, loop: problem ? null : wanted.loop }, path);
    return fetchAnswer();
  };
  const fingerprints = earlierFingerprints();
  if (fingerprints) notices.push("The server has started again, so the path was replayed on its model.");
  let answer = await (fingerprints ? recover(fingerprints) : fetchAnswer().catch(() => recover([])));
  if (wanted.path.length === 0 && answer.initial_states === 1) {
    wanted = { path: [0], at: 0 };
    answer = await fetchAnswer();
  }
  if (answer.loop_problem) notices.push(`The loop was dropped: ${answer.loop_problem}.`);
  return { wanted: answer.loop_problem ? { ...wanted, loop: null } : wanted, answer, notices };
}

function load() {
  const onAnswer = ({ wanted, answer, notices }) => {
    walk = wanted;
    // Browsers limit how often the history may change.
    const isRecorded = history.state?.server === data.server && address(walk) === (location.hash || "#");
    if (!isRecorded) history.replaceState(entry(answer.fingerprints), "", address(walk));
    show(problem, notices.length > 0 && el("p", { class: "notice" }, prose(notices.join(" "))));
    explorer.hidden = false;
    showWalk(answer);
    showChoices(answer);
  };
  const onError = (error) => {
    if (error instanceof Stopped) return setStopped(true);
    [walk, explorer.hidden] = [null, true];
    show(problem, el("p", { class: "problem" }, prose(`This walk cannot be shown: ${error.message}. `), el("a", { href: "#" }, "Start again")));
  };
  const ifLatest = (handle) => (outcome) => {
    if (request !== latest) return latest;
    document.body.removeAttribute("aria-busy");
    handle(outcome);
  };
  document.body.setAttribute("aria-busy", "true");
  const request = (latest = fetchWalk().then(ifLatest(onAnswer), ifLatest(onError)));
}

/** The choices of a property's arguments that have one standing. Many of them are folded away. */
function standingGroup({ name, kind, groups }, { standing, count, labels }) {
  const MOST_UNFOLDED = 4;
  const names = [labels.map((label) => [" ", el("code", {}, label)]), count > labels.length && ` and ${grouped(count - labels.length)} more`];
  if (count <= MOST_UNFOLDED) return el("li", { title: kind }, badge(standing), names);
  const key = `${name} ${standing}`;
  const open = [...state.node.querySelectorAll("details[open]")].some((details) => details.dataset.key === key);
  const share = groups.length === 1 ? `all ${grouped(count)}` : grouped(count);
  const summary = el("summary", {}, badge(standing), " ", el("code", {}, name), ` for ${share} choices`);
  return el("li", { title: kind }, el("details", { open, "data-key": key }, summary, names));
}

function showWalk(answer) {
  explorer.classList.toggle("starting", !answer.steps);
  if (!answer.steps) return;
  const trace = { steps: answer.steps, first: answer.first, last: walk.path.length - 1, loop_start: walk.loop };
  restart.hidden = answer.initial_states === 1;
  controls.update(walk.at, 0, trace.last);
  list.update(trace, walk.at);
  const groups = answer.properties.flatMap((property) => property.groups.map((group) => standingGroup(property, group)));
  const standings = groups.length ? [el("h3", {}, "Properties"), el("ul", { class: "standings" }, groups)] : [];
  state.update(trace, walk.at, [...standings, ...answer.derived.map(derivedTable)]);
}

function choiceView({ number, fingerprint, title, parties, badges, step, fault }, fingerprints) {
  const next = extended(walk, number);
  const isOnPath = next.path === walk.path;
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // The second click of a double click would land on a choice of the next state.
    if (event.detail <= 1) visit(next, entry(isOnPath ? fingerprints : [...fingerprints.slice(0, next.path.length - 1), fingerprint]));
  };
  const onkeydown = (event) => event.key === "Enter" && event.repeat && event.preventDefault();
  return el(
    fault == null ? "a" : "div",
    { class: classes("choice", { next: isOnPath }), ...(fault == null && { href: address(next), "data-number": number, onclick, onkeydown }) },
    el("span", { class: "label" }, title),
    parties && el("span", { class: "muted who" }, parties),
    badges.map(([text, tone]) => badge(text, tone)),
    fault && el("span", { class: "fields" }, fault),
    fieldList(step.fields),
  );
}

function disabledNote(names) {
  const MOST_NAMES = 50;
  const more = names.length > MOST_NAMES && `and ${grouped(names.length - MOST_NAMES)} more`;
  return el("p", { class: "muted" }, "Not enabled: ", names.slice(0, MOST_NAMES).map((name) => [el("code", {}, name), " "]), more);
}

function showChoices(answer) {
  const focused = choices.contains(document.activeElement) && document.activeElement;
  const hidden = answer.matching - answer.choices.length;
  const end = answer.is_beyond ? "This state is beyond a constraint, so the search takes no step from it." : "No rule is enabled: the run ends here.";
  const scrolled = focused ? choices.scrollTop : 0;
  show(choicesTitle, answer.steps ? "Enabled" : "Initial states", ` (${grouped(answer.enabled)})`);
  show(
    choices,
    el("div", { class: "choices" }, answer.choices.map((choice) => choiceView(choice, answer.fingerprints ?? []))),
    answer.matching === 0 && el("p", { class: "muted" }, answer.enabled ? "Nothing matches the filter." : end),
    hidden > 0 && el("p", { class: "muted" }, `And ${grouped(hidden)} more: use the filter.`),
    answer.disabled.length > 0 && disabledNote(answer.disabled),
  ).scrollTop = scrolled;
  if (focused) (choices.querySelector(`[data-number="${focused.dataset.number}"]`) ?? choices.querySelector("a") ?? choices).focus();
}

async function watchSearch() {
  let search;
  try {
    search = await ask("/search");
  } catch (error) {
    if (error instanceof Stopped) return setTimeout(watchSearch, 1000);
    return show(findings, el("p", { class: "problem" }, prose(`The search failed: ${error.message}.`)));
  }
  if (search.progress) {
    setTimeout(watchSearch, 300);
    return show(findings, el("p", { class: "muted" }, `Looking for counterexamples: ${search.progress}`));
  }
  const finding = ({ headline, is_failure: isFailure, path, loop_start: loop }) =>
    el("li", {}, badge(isFailure ? "counterexample" : "witness"), " ", path ? el("a", { href: address({ path, loop }) }, prose(headline)) : prose(headline));
  show(verdict, verdictBadge(search.verdict, search.checked, search.left_out));
  show(
    findings,
    el("p", { class: "muted" }, `${counted(search.states, "state")} checked${search.is_reduced ? " up to symmetry" : ""}. `, [search.cut_off, search.shortfall].map((text) => text && `${text}. `)),
    leftOutNote(search.left_out),
    el("ul", { class: "findings" }, search.findings.map(finding)),
    doubtList(search.doubts),
  );
}

document.title = `${data.model}: explore`;
document.body.append(el("main", { class: "wide" }, el("header", {}, el("h1", {}, data.model, " ", verdict), findings), outage, problem, explorer));
addEventListener("hashchange", onNewAddress);
addEventListener("keydown", (event) => walk && onArrowKey(event, (direction) => goTo(addressed().at + direction)));
load();
watchSearch();
watchServer((answers) => setStopped(!answers));
