// The fields of a state, and what a step did to them.

/** A line may break between the parts of a path, and not within one. */
const fieldName = (path) => path.split(/(?<=\.)/).map((part, index) => [index > 0 && el("wbr"), part]);

const itemChanges = ({ lost = [], gained = [] }) => [
  ...lost.map((item) => el("del", { class: "item" }, `loses ${item}`)),
  ...gained.map((item) => el("ins", { class: "item" }, `gains ${item}`)),
];

function fieldValue(field) {
  if (field.was == null) return field.value;
  return field.gained || field.lost ? itemChanges(field) : [el("del", {}, field.was), " → ", el("ins", {}, field.value)];
}

const isChanged = (field) => field.was != null;

function stateTable(fields) {
  const whole = (field) => (field.gained || field.lost) && el("span", { class: "whole" }, `now ${field.value}`);
  const row = (field) =>
    el("tr", { class: isChanged(field) && "changed" }, el("th", {}, fieldName(field.path)), el("td", {}, fieldValue(field), whole(field)));
  const longest = fields.reduce((most, field) => Math.max(most, field.path.length), 0);
  return el("table", { class: "state", style: `--name: ${longest}ch` }, el("tbody", {}, fields.map(row)));
}

const zerosNote = ({ hides_zeros }) => hides_zeros && el("p", { class: "muted zeros" }, "Fields that are 0 are left out.");

const fieldList = (fields) =>
  el("span", { class: "fields" }, fields.map((field) => el("span", {}, fieldName(field.path), ": ", fieldValue(field))));

/** Case and spaces do not count, and a keyboard's signs stand for the page's. `folded` in `choices.rs` does the same. */
const folded = (text) => text.toLowerCase().replace(/\s/g, "").replaceAll("→", "->").replaceAll("=", ":");

function isMatch({ path, value, was, lost = [], gained = [] }, filter) {
  const parts = [value, was != null && `${was} → ${value}`, ...lost.map((item) => `loses ${item}`), ...gained.map((item) => `gains ${item}`)];
  return parts.some((part) => part !== false && folded(`${path}: ${part}`).includes(filter));
}

/**
 * The state after one step of a trace: the rule, then the changes, then the other fields.
 * Enter in its filter calls `go` with the next step that changes a matching field.
 */
function statePane(go) {
  const [title, body] = [el("h3", { class: "rule" }), el("div", { class: "pane", tabindex: 0 })];
  const filter = filterBox("Filter fields", draw, goToNextChange);
  let shown;
  function matching(fields) {
    const text = folded(filter.value);
    return text ? fields.filter((field) => isMatch(field, text)) : fields;
  }
  function goToNextChange() {
    const { steps, first, at } = shown;
    const numbers = steps.flatMap((step, offset) => (matching(step.fields.filter(isChanged)).length ? [first + offset] : []));
    if (numbers.length) go(numbers.find((number) => number > at) ?? numbers[0]);
  }
  function draw() {
    const { steps, first, at, extras } = shown;
    const step = steps[at - first];
    const fields = matching(step.fields);
    const [changed, others] = [fields.filter(isChanged), fields.filter((field) => !isChanged(field))];
    const hidden = step.fields.filter(isChanged).length - changed.length;
    const note = (text) => el("p", { class: "muted" }, text);
    if (body.contains(document.activeElement)) body.focus({ preventScroll: true });
    show(title, step.label ? ["State after ", el("code", {}, step.label)] : step.title ? "Earliest state shown" : "Initial state", beyondBadge(step));
    show(
      body,
      changed.length > 0 && stateTable(changed),
      hidden > 0 && note(`The filter hides ${counted(hidden, "change")}.`),
      step.label && !step.fields.some(isChanged) && note("This step changes nothing."),
      !filter.value && extras,
      others.length > 0 && [(step.label || extras.length > 0) && el("h3", {}, step.label ? "Unchanged" : "Fields"), stateTable(others)],
      fields.length === 0 && filter.value && note("No field matches the filter."),
      zerosNote(step),
    );
    body.scrollTop = 0;
  }
  /** The extras go between the changes and the other fields, unless those are filtered. */
  function update({ steps, first }, at, extras) {
    shown = { steps, first, at, extras };
    draw();
  }
  return { node: el("div", { class: "inspector" }, el("div", { class: "heading" }, title, filter), body), update };
}

const derivedTable = ({ title, fields, remarks = [] }) =>
  el("div", { class: "derived" }, el("h3", {}, prose(title)), stateTable(fields), remarkList(remarks));
