// The page of `check --html`.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { DESKTOP, MARKUP, PHONE, explore, focused, inView, layoutFaults, report, resize, retype, shows, texts } from "./browser.js";

test("the report steps through a trace and highlights what changed", async (t) => {
  const page = await report(t, "transfer --keep-going");
  assert.equal(await page.title(), "transfer: violated");
  assert.deepEqual(await texts(page, "#trace-0 .changed td"), ["loses { sender: 0 }now {}", "1 → 2"]);
  await page.click("#trace-0 .back");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await texts(page, "#trace-0 .changed th"), ["network", "debits[0]", "last"]);
  assert.deepEqual(await texts(page, "#trace-0 .parties > span"), ["Client 0", "Bank"]);
  assert.deepEqual(await texts(page, "#levels h2"), ["States at each depth"]);
  assert.equal((await page.$$(".levels > div")).length, 13);
  assert.deepEqual(await texts(page, "#coverage .badge"), ["never enabled"]);
  await shows(page, "#graph", "too many to draw");
});

test("the report names the properties that were left out, and its verdict is not green", async (t) => {
  const page = await report(t, "transfer --property unaudited");
  assert.equal(await page.title(), "transfer: holds for 1 of 3 properties");
  assert.deepEqual(await texts(page, "h1 .badge:not(.holds)"), ["holds for 1 of 3 properties"]);
  assert.deepEqual(await texts(page, ".left-out code"), ["debited_once", "confirmed"]);
  assert.deepEqual((await texts(page, ".verdicts tr")).slice(1), ["not checkedalwaysdebited_once", "not checkedsometimesconfirmed"]);
  assert.deepEqual(await texts(await report(t, "transfer_fixed"), "h1 .holds, .left-out"), ["holds"]);
});

test("a wide trace keeps its step, its parties and its changes in view, and breaks no word", async (t) => {
  const page = await report(t, "banquet:20 --property is_modest");
  for (const size of [DESKTOP, PHONE]) {
    await resize(page, size);
    await page.$eval("#trace-0 .controls", (controls) => controls.scrollIntoView());
    await page.click("#trace-0 .end");
    assert.ok((await inView(page, ".parties span span")).includes("Host"), "the busiest party keeps its lane");
    await page.click("#trace-0 .start");
    for (const [guest, move] of [[0, ["forward"]], [19, ["end", "back"]]]) {
      for (const button of move) await page.click(`#trace-0 .${button}`);
      const parties = await inView(page, ".parties span span");
      assert.ok(parties.includes("Host") && parties.includes(`Guest ${guest}`), parties.join());
      assert.deepEqual(await inView(page, "[aria-current] .label, .rule code"), [`seat(${guest})`, `seat(${guest})`]);
      assert.deepEqual(await inView(page, "#trace-0 .changed ins"), [`gains ${guest}`, "true"]);
    }
    assert.deepEqual(await layoutFaults(page), []);
  }
});

test("the table of properties fits a phone", async (t) => {
  const page = await report(t, "queue --keep-going");
  await resize(page, PHONE);
  assert.deepEqual(await layoutFaults(page), []);
  assert.equal(await page.$eval("#properties", (card) => card.scrollWidth - card.clientWidth), 0);
});

test("the filter of fields lasts from step to step, and Enter finds the next change", async (t) => {
  const page = await report(t, "banquet:20 --property is_modest");
  await retype(page, "#trace-0 input", "Is_served[17] ");
  assert.deepEqual(await texts(page, "#trace-0 .state tr"), ["is_served[17]true"]);
  await shows(page, "#trace-0 .pane", "The filter hides 1 change");
  await page.keyboard.press("Enter");
  assert.deepEqual(await texts(page, "#trace-0 :is(.position, .state tr)"), ["Step 18 of 21", "is_served[17]false → true"]);
  assert.equal(await focused(page), "Filter fields");
});

test("the report shows a trap and a fault", async (t) => {
  const trap = await report(t, "link --property can_arrive");
  await shows(trap, "#trace-0 h2", "can never again become true");
  assert.deepEqual(await texts(trap, "#trace-0 :is(.rule, .loop)"), ["Initial state"]);
  const fault = await report(t, "counters:1");
  await shows(fault, ".verdicts", "add(0)");
  assert.deepEqual(await texts(fault, "#trace-0 .changed td"), ["100 → 200"]);
});

test("a very long lasso shows its end, and says where its loop starts", async (t) => {
  const page = await report(t, "clock");
  await resize(page, DESKTOP);
  await page.$eval("#trace-0", (card) => card.scrollIntoView());
  assert.deepEqual(await inView(page, "[aria-current] .number"), ["2500"]);
  assert.deepEqual(await texts(page, ".gap, .loop"), ["499 earlier steps not shown", "↻ The steps after step 0 repeat for ever"]);
  await page.click("[aria-current]");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await focused(page), "2499ticktime: 2498 → 2499");
});

test("the chart of a very deep search says that it has only the first depths", async (t) => {
  assert.deepEqual(await texts(await report(t, "ladder"), "#levels h2"), ["States at each of the first 10,000 depths"]);
});

test("the report marks the loop of a lasso", async (t) => {
  assert.deepEqual(await texts(await report(t, "link"), "#trace-0 .looping .label"), ["send", "lose"]);
});

test("the report shows the leaves of a formula along its lasso", async (t) => {
  const page = await report(t, "queue --property drains");
  assert.match((await texts(page, ".leaves tbody tr")).join(), /^self.jobs > 0·T{3,},self.jobs < 1 && !self.idlingT·{3,}$/);
  const start = await page.$eval(".loop", (marker) => marker.previousSibling.dataset.step);
  assert.deepEqual(await texts(page, ".leaves .loop-start"), [`↻ ${start}`, "T", "·"]);
  await shows(page, ".leaves p", `The loop starts at state ${start},`);
  await page.click(".leaves thead td:nth-child(3)");
  assert.deepEqual(await texts(page, ".derived .changed td"), ["false → true", "true → false"]);
  await shows(page, ".cut-off", "cut off 2 steps");
});

test("the report shows both images of a step, and a state beyond a constraint", async (t) => {
  const page = await report(t, "queue --keep-going --property short --property counts");
  assert.deepEqual(await texts(page, "#trace-0 .step .beyond"), ["beyond a constraint"]);
  assert.deepEqual(await texts(page, "#trace-1 .derived tr"), ["image.level1 → 2"]);
  await shows(page, "#trace-1 .remarks", "light is not enabled");
});

test("the report draws a small graph, and its names stay text", async (t) => {
  const page = await report(t, "awkward");
  assert.deepEqual(await texts(page, ".node.failing"), ["2"]);
  assert.deepEqual(await texts(page, "#trace-0 .label"), ["initial state", `rule ${MARKUP}`, "end"]);
  assert.ok((await texts(page, "#trace-0 h2"))[0].includes(`property ${MARKUP}`));
  assert.equal(await page.$("img"), null);
});

test("the pages of a large net show the places with tokens, and few of the idle transitions", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "net-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const link = (_, i) =>
    `<place id="p${i}" initialMarking="${Number(i === 299)}"/><transition id="t${i}"/>` +
    `<arc source="p${i}" target="t${i}"/><arc source="t${i}" target="p${i + 1}"/>`;
  const file = join(folder, "chain.pnml");
  writeFileSync(file, `<pnml><net>${Array.from({ length: 300 }, link).join("")}<place id="p300" name="&lt;b>end"/></net></pnml>`);
  const page = await report(t, `${file} --deadlock --keep-going`);
  assert.deepEqual(await texts(page, "#trace-0 .state tr, #trace-0 .zeros"), ["p2991 → 0", "<b>end0 → 1", "Fields that are 0 are left out."]);
  assert.equal((await texts(page, ".doubts li"))[19], "t19 is never enabled, nor 279 more");
  await shows(await explore(t, file), "#choices", "t49 and 249 more");
});
