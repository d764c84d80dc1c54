// Gathers the settings, asks the server, and shows its reply. Every figure and sentence comes from the server.

import * as server from "./server.js";
import { $, element, problem, tableaux, weightsGrid } from "./views.js";

const all = (selector) => [...document.querySelectorAll(selector)];
const STEP = 0.1;

// `mode` is "read", "score" or "fit". `edited` says that the weights are the user's own, not the file's or a fit's.
// `command` is that of the open tab, if the tab is a command's.
let state;
let shown = null;

function group(name) {
  const settings = {};
  for (const field of all(`[data-group="${name}"]`)) {
    if (field.closest("[data-models]")?.hidden) continue;
    if (field.type === "checkbox") {
      if (field.checked !== field.defaultChecked) settings[field.name] = field.checked;
    } else if (field.value.trim()) {
      settings[field.name] = field.type === "textarea" ? field.value.split("\n").filter((line) => line.trim()) : field.value;
    }
  }
  return settings;
}

const chosenModels = () => all("#models input:checked").map((box) => box.value);

function typedWeights() {
  const column = (c) => all(`#weights [data-column="${c}"]`).map((input) => input.dataset.exact ?? input.value);
  const own = (model) => Math.max(state.columns.findIndex((weights) => weights.model === model), 0);
  return Object.fromEntries(chosenModels().map((model) => [model, column(own(model))]));
}

function settings(extra) {
  return {
    mode: state.mode,
    view: state.view,
    command: state.command,
    fields: group(`command-${state.command}`),
    page: state.page,
    reading: group("reading"),
    models: state.known ? chosenModels() : null,
    options: group("options"),
    fitting: group("fitting"),
    noise: $("noise").value,
    tolerance: $("tolerance").value,
    weights: state.edited && state.mode === "score" ? typedWeights() : null,
    ...extra,
  };
}

function showProgress({ label, share }) {
  $("busy").hidden = false;
  $("busy-label").textContent = label ?? "Working";
  const bar = $("busy").querySelector("progress");
  if (share) bar.value = share;
  else bar.removeAttribute("value");
}

// The reply, or null if the request was refused or replaced.
async function ask(action, extra = {}, pause = false) {
  document.body.ariaBusy = "true";
  let reply = null;
  try {
    reply = await server.ask(action, settings(extra), showProgress, pause);
    $("problem").hidden = true;
  } catch (error) {
    if (error instanceof server.Superseded) return null;
    showProblem(error.details);
    if (action === "view") showStale(true);
  }
  showIdle();
  return reply;
}

function showIdle() {
  $("busy").hidden = true;
  document.body.ariaBusy = "false";
}

function showProblem(details) {
  showSheets(details.sheets);
  $("problem").replaceChildren(...problem(details, choose));
  $("problem").hidden = false;
  $("problem").querySelector("button")?.focus();
}

// Figures that no longer follow from the settings are greyed, and can't be downloaded.
function showStale(stale) {
  $("results").classList.toggle("stale", stale);
  for (const button of all("[id^=download]")) button.disabled = stale;
}

function showSheets(sheets) {
  if (!sheets) return;
  const select = document.querySelector("[name=sheet]");
  const { value } = select;
  select.replaceChildren(select.options[0], ...sheets.map((name) => element("option", { value: name }, name)));
  select.value = value;
}

function choose(options) {
  for (const [name, value] of Object.entries(options)) {
    const field = document.querySelector(`[data-group=reading][name=${name}]`);
    field.value = Array.isArray(value) ? [...new Set([...field.value.split("\n"), ...value])].join("\n").trim() : value;
  }
  reread();
}

function showModelOptions() {
  const chosen = chosenModels();
  for (const row of all("[data-models]")) row.hidden = !row.dataset.models.split(" ").some((name) => chosen.includes(name));
}

function showFile(file) {
  state.known = file;
  for (const box of all("#models input")) box.checked = file.models.includes(box.value);
  $("more-models").open = all("#more-models input:checked").length > 0;
  $("noise").value = file.noise;
  for (const field of all("[data-group=options]")) field.value = file.options[field.name] ?? "";
  showModelOptions();
  showSheets(file.sheets);
  $("summary").textContent = file.summary;
  $("fit").disabled = $("tab-diagnostics").disabled = $("tab-fit").disabled = !file.has_frequencies;
  $("score").disabled = false;
  $("views").hidden = false;
}

function showTab() {
  for (const tab of all("[role=tab]")) {
    const selected = tab.id === `tab-${state.view}`;
    Object.assign(tab, { ariaSelected: selected, tabIndex: selected ? 0 : -1 });
    if (selected) $("panel").setAttribute("aria-labelledby", tab.id);
  }
  for (const fields of all("[data-fields]")) fields.hidden = fields.dataset.fields !== state.command;
}

function showView(reply) {
  if (!state.known) showFile(reply.file);
  state.page = reply.page;
  if (reply.weights && !(state.edited && state.mode === "score")) {
    state.edited = false;
    state.columns = reply.weights;
    $("weights-title").textContent = reply.weights_title;
    $("loose").hidden = !reply.weights.some((column) => column.loose.includes(true));
    $("weights").replaceChildren(weightsGrid(state.known.constraints, reply.weights));
  }
  showTab();
  $("pager").hidden = !reply.table;
  if (reply.table) {
    $("paging").hidden = reply.pages === 1;
    $("page").textContent = `${reply.page + 1} of ${reply.pages}`;
    $("view").replaceChildren(tableaux(reply.table, explain));
  } else {
    $("view").innerHTML = reply.html; // escaped by report/page.py
  }
  $("notes").replaceChildren(...reply.notes.map((note) => element("li", {}, note)));
  $("command").textContent = reply.command;
  const next = state.mode !== "read" ? "download" : state.known.has_weights || !state.known.has_frequencies ? "score" : "fit";
  for (const id of ["score", "fit", "download"]) $(id).classList.toggle("primary", id === next);
  showStale(false);
  $("download").disabled = $("download-report").disabled = state.mode === "read" && !state.command;
  shown = { mode: state.mode, view: state.view, command: state.command };
  return next;
}

async function update(changes = {}, extra = {}) {
  Object.assign(state, changes);
  state.command = $(`tab-${state.view}`).dataset.command;
  $("saved").hidden = true;
  let reply = await ask("view", { ...extra, quick: state.mode === "score" && !state.command });
  if (reply?.rough) {
    showView(reply);
    // The pause leaves the cores to the browser while it draws, and to the next keystroke.
    reply = await ask("view", extra, true);
  }
  return reply && showView(reply);
}

async function reread() {
  state = { mode: "read", view: "tableaux", page: 0, edited: false, known: null };
  $("views").hidden = $("score").disabled = $("fit").disabled = true;
  $("weights").replaceChildren();
  $("noise").value = "";
  for (const field of all("[data-group=options]")) field.value = "";
  showStale(true);
  const next = await update();
  if (next && !$("reading").contains(document.activeElement)) $(next).focus();
}

function open(files) {
  if (!files.length) return;
  server.hold(files);
  for (const field of all("[data-group], #tolerance, #find")) Object.assign(field, { value: "", checked: field.defaultChecked });
  $("file-name").textContent = files.map((file) => file.name).join(", ");
  $("problem").hidden = $("start").hidden = true;
  $("work").hidden = $("another").hidden = false;
  showSheets([]);
  reread();
}

const openChosen = (files) => open([...files].map((file) => ({ name: file.name, content: file })));

async function explain(tableau) {
  const reply = await ask("explain", { tableau });
  if (!reply) return;
  $("explained").innerHTML = reply.html; // escaped by report/page.py
  $("explained").append(...reply.notes.map((note) => element("p", { className: "note" }, note)));
  $("explained").append(element("p", {}, element("code", {}, reply.command)));
  $("explanation").showModal();
  $("explanation").scrollTop = 0;
}

async function download(suffix) {
  const reply = await ask("export", { suffix });
  if (!reply) return;
  element("a", { href: server.downloadAddress, download: reply.name }).click();
  $("saved").replaceChildren(...[`Downloaded ${reply.name}.`, ...reply.notes].map((line) => element("p", {}, line)));
  $("saved").hidden = false;
  $("command").textContent = reply.command;
}

// The open view stays if it follows from the weights.
const viewOfWeights = () => (state.view === "charts" || "weights" in $(`tab-${state.view}`).dataset ? state.view : "tableaux");

// After a fit the fields hold its weights, and those are what the user is taken to mean.
const atTheShownWeights = () => ({ mode: "score", edited: state.edited || state.mode === "fit" || !state.known.has_weights });

function openCommand(tab, view) {
  update({ view, ...("weights" in tab.dataset ? atTheShownWeights() : {}) });
  // Its fields show at once, since it may refuse until one is filled in.
  showTab();
  $("pager").hidden = true;
  for (const id of ["view", "notes", "command"]) $(id).replaceChildren();
}

function editWeight(input) {
  delete input.dataset.exact;
  input.classList.remove("loose");
  update({ mode: "score", edited: true, view: viewOfWeights() });
}

// Arrow keys nudge a number, as they would in a number field, which would refuse decimal commas.
function nudge(event) {
  const step = { ArrowUp: STEP, ArrowDown: -STEP }[event.key];
  const value = Number((event.target.value || event.target.placeholder || "0").replace(",", "."));
  if (!step || Number.isNaN(value)) return;
  event.preventDefault();
  event.target.value = Number((value + step).toFixed(10));
  event.target.dispatchEvent(new Event("input", { bubbles: true }));
}

$("pick").onclick = () => $("file").click();
$("file").onchange = () => {
  openChosen($("file").files);
  $("file").value = "";
};
$("use-cells").onclick = () => open([{ name: "pasted.txt", content: $("cells").value }]);
for (const button of all("[data-example]")) {
  const name = button.dataset.example;
  button.onclick = async () => open([{ name, content: await (await fetch(`/examples/${name}`)).blob() }]);
}
$("another").onclick = () => location.reload();
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  openChosen(event.dataTransfer.files);
});

$("score").onclick = () => update({ view: "tableaux", ...atTheShownWeights() });
$("fit").onclick = () => update({ mode: "fit", view: "fit" });
$("cancel").onclick = () => {
  server.cancel();
  showIdle();
  if (state.known) Object.assign(state, shown);
  showTab();
  showStale(true);
  showProblem({ message: "Cancelled. Press a button or change a setting to go on." });
};
$("download").onclick = () => download("xlsx");
$("download-report").onclick = () => download("html");
$("download-other").onclick = () => download($("suffix").value);

$("weights").oninput = (event) => editWeight(event.target);
$("weights").onkeydown = $("noise").onkeydown = nudge;
$("noise").oninput = () => {
  if (state.mode === "fit") state.edited = true;
  if (state.known && (state.mode !== "read" || state.known.has_weights)) {
    update({ mode: "score", view: viewOfWeights() });
  }
};
document.querySelector("aside").onchange = ({ target }) => {
  if (target.dataset.group === "reading") return reread();
  showModelOptions();
  if (state.known && !target.closest("#weights, #noise")) update();
};

for (const tab of all("[role=tab]")) {
  const view = tab.id.replace("tab-", "");
  tab.onclick = () => {
    if (tab.dataset.command) openCommand(tab, view);
    else update({ view, mode: view === "fit" || view === "diagnostics" ? "fit" : state.mode });
  };
  tab.onkeydown = ({ key }) => {
    const tabs = all("[role=tab]:enabled");
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (step) tabs.at((tabs.indexOf(tab) + step) % tabs.length).focus();
  };
}
for (const fields of all("[data-fields]")) fields.onchange = () => update();
$("previous").onclick = () => update({ page: state.page - 1 });
$("next").onclick = () => update({ page: state.page + 1 });
$("find").onchange = () => update({}, { find: $("find").value });
