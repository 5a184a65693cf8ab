// Text from the server only ever goes into the page as text nodes, never as markup.

import { drawMap } from "./map.js";
import { drawPlot } from "./plots.js";

const MOST_ROWS = 200;
const find = (selector) => document.querySelector(selector);

let outline = null;
let names = new Map();
let noticeTimer = 0;

function notify(text, bad = false) {
  Object.assign(find("#notice"), { textContent: text, className: bad ? "bad" : "", hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => { find("#notice").hidden = true; }, bad ? 8000 : 3000);
}

/** The token lasts as long as the tab. It is no cookie, so other sites cannot make use of it. */
function setToken(token) {
  sessionStorage.token = token;
  find("#sign-in").hidden = Boolean(token);
  for (const part of ["main", "#sign-out", "#state", "#summary"]) find(part).hidden = !token;
  if (token) refreshAll();
}

async function api(path, body) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (response.status === 401) {
    setToken("");
    notify("That is not this server's token.", true);
  }
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function act(path, body) {
  try {
    notify((await api(path, body)).message);
    refreshAll();
  } catch (error) {
    notify(error.message, true);
  }
}

/** Shows the dialog with only the named `parts`, and on confirmation posts those and `fixed`. */
function ask({ verb, subject, path, fixed = {}, parts = [], note = "" }) {
  const form = find("#ask form");
  form.reset();
  find("#ask h2").textContent = `${verb} ${subject}`;
  find("#confirm").textContent = verb;
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !parts.includes(part.dataset.for);
  }
  Object.assign(find("[data-for=note]"), { textContent: note, hidden: !note });
  form.onsubmit = () => {
    const body = { ...fixed };
    for (const part of parts) body[part] = form.elements[part].value;
    if (body.seconds) body.seconds = Number(body.seconds);
    act(path, body);
  };
  find("#ask").showModal();
}

function fillCell(cell, content) {
  if (!Array.isArray(content)) {
    if (cell.title !== String(content)) cell.textContent = cell.title = content;
    return;
  }
  while (cell.children.length > content.length) cell.lastChild.remove();
  content.forEach(([label, action], index) => {
    const button = cell.children[index] || cell.appendChild(document.createElement("button"));
    if (button.textContent !== label) button.textContent = label;
    button.onclick = action;
  });
}

/** A cell is text or a list of [label, action]. Rows are reused, so that no click is lost. */
function fillTable(selector, rows) {
  const body = find(`${selector} tbody`);
  const shown = rows.slice(0, MOST_ROWS);
  while (body.rows.length > shown.length) body.deleteRow(-1);
  shown.forEach((cells, index) => {
    const row = body.rows[index] || body.insertRow();
    cells.forEach((content, column) => fillCell(row.cells[column] || row.insertCell(), content));
  });
}

function fillChoices(element, choices) {
  if (!element.children.length) element.append(...choices.map((name) => new Option(name, name)));
}

const dateText = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function clockText(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

function showState(text, bad) {
  Object.assign(find("#state"), { textContent: text, className: bad ? "pill bad" : "pill" });
}

async function refreshStatus() {
  const [status, { samples }] = await Promise.all([api("status"), api("history")]);
  find("#name").textContent = status.name;
  document.title = `${status.name} · Pileup admin`;
  showState(!status.healthy ? "stuck" : status.draining ? "draining" : "running",
            !status.healthy || status.draining);
  find("#summary").textContent = `${status.level} · ${status.mode} · round ${status.round}, ` +
    `${status.phase} · ${status.address} · version ${status.version}`;
  find("#player-count").textContent = `${status.players} of ${status.max_players}`;
  find("#car-count").textContent = `${status.cars} cars`;
  fillChoices(find("#levels"), status.levels);
  fillChoices(find("#mode select"), status.modes);

  const latest = samples[samples.length - 1] || { tick_ms: 0, kbit_out: 0, kbit_in: 0 };
  find("#tick-now").textContent = `${latest.tick_ms.toFixed(2)} ms of ` +
    `${(1000 / status.tick_rate).toFixed(1)} · ${status.late_ticks} late since the start`;
  find("#traffic-now").textContent =
    `${latest.kbit_out.toFixed(0)} kbit/s out · ${latest.kbit_in.toFixed(0)} in`;
  drawPlot(find("#tick-plot"), samples, [
    { label: "mean", colour: "#4cc38a", field: "tick_ms" },
    { label: "99th percentile", colour: "#f5a623", field: "tick_p99_ms" }], "ms");
  drawPlot(find("#traffic-plot"), samples, [
    { label: "out", colour: "#8fd0ff", field: "kbit_out" },
    { label: "in", colour: "#c79bf2", field: "kbit_in" }], "kbit/s");
}

async function refreshPlayers() {
  const { players } = await api("players");
  names = new Map(players.map(({ id, name }) => [id, name]));
  const wanted = find("#filter").value.toLowerCase();
  const matches = ({ name, address, key }) =>
    name.toLowerCase().includes(wanted) || address.includes(wanted) || key.startsWith(wanted);
  fillTable("#players", players.filter(matches).map((player) => {
    const about = { subject: player.name, fixed: { player: player.id } };
    return [
      player.id, player.name, player.role, player.watching ? "watching" : player.car,
      player.address, player.key, `${player.rtt_ms.toFixed(0)} ms`,
      `${(100 * player.loss).toFixed(1)}%`,
      [["Kick", () => ask({ ...about, verb: "Kick", path: "kick", parts: ["reason"] })],
       ["Ban", () => ask({ ...about, verb: "Ban", path: "ban", parts: ["by", "seconds", "reason"] })]],
    ];
  }));
}

async function refreshMap() {
  const { level_serial: serial, cars } = await api("cars");
  if (!outline || outline.level_serial !== serial) outline = await api("map");
  drawMap(find("#map"), outline, cars, names);
}

async function refreshStored() {
  const [{ records }, { bans }, { results }] =
    await Promise.all([api("records"), api("bans"), api("results")]);
  fillTable("#records", records.map(({ level, car, name, seconds, at }) =>
    [level, car, name, clockText(seconds, 3), dateText(at)]));
  fillTable("#bans", bans.map(({ target, name, reason, expires, from_file: fromFile }) => [
    target, name, reason, expires ? dateText(expires) : "for ever",
    fromFile ? [] : [["Unban", () => act("unban", { target })]],
  ]));
  fillTable("#results", results.map(({ at, level, mode, seconds, standings }) => [
    dateText(at), level, mode, clockText(seconds, 0),
    standings.slice(0, 3).map(({ place, name }) => `${place}. ${name}`).join("  "),
  ]));
}

const REFRESHES = [
  [refreshMap, 250], [refreshStatus, 1000], [refreshPlayers, 1000], [refreshStored, 5000]];

async function attempt(refresh) {
  if (!sessionStorage.token || document.hidden) return;
  try {
    await refresh();
  } catch (error) {
    if (refresh === refreshStatus) showState("no answer", true);
  }
}

function refreshAll() {
  for (const [refresh] of REFRESHES) attempt(refresh);
}

function repeat(refresh, pauseMs) {
  setTimeout(() => attempt(refresh).then(() => repeat(refresh, pauseMs)), pauseMs);
}

function onSubmit(selector, handle) {
  find(selector).onsubmit = (event) => {
    event.preventDefault();
    handle(Object.fromEntries(new FormData(event.target)));
    event.target.reset();
  };
}

/** A link carries the token after "#", which browsers do not send. */
function signInFromLink() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname);
  setToken(linked || sessionStorage.token || "");
}

onSubmit("#sign-in", ({ token }) => setToken(token.trim()));
for (const path of ["announce", "level", "mode"]) onSubmit(`#${path}`, (body) => act(path, body));
find("#sign-out").onclick = () => setToken("");
find("#cancel").onclick = () => find("#ask").close();
find("#filter").oninput = () => attempt(refreshPlayers);
find("#add-ban").onclick = () => ask({
  verb: "Ban", subject: "a key or an address", path: "ban", parts: ["target", "seconds", "reason"],
});
find("#drain").onclick = () => ask({
  verb: "Drain", subject: "the server", path: "drain",
  note: "Nobody else can join, and the server stops when this round ends.",
});
addEventListener("hashchange", signInFromLink);
signInFromLink();
for (const [refresh, pauseMs] of REFRESHES) repeat(refresh, pauseMs);
