// Text from the server only ever goes into the page as text nodes, never as markup.

import { callApi, storeToken, storedToken } from "./api.js";
import { drawMap } from "./map.js";
import { drawPlot } from "./plots.js";
import { Table } from "./tables.js";

const RESULTS_SHOWN = 25;
const WRONG_TOKEN = "That is not this server's token.";
const find = (selector) => document.querySelector(selector);

const tables = {
  players: new Table("#players"),
  bans: new Table("#bans"),
  records: new Table("#records"),
  results: new Table("#results", () => attempt(refreshResults)),
  standings: new Table("#standings"),
};
let outline = null;
let names = new Map();
let noticeTimer = 0;
let modeChosen = false;  // The Mode box follows the server until someone picks from it.

/** Bad news stays until it is clicked or replaced. */
function notify(text, bad = false) {
  Object.assign(find("#notice"), { textContent: text, className: bad ? "bad" : "", hidden: !text });
  clearTimeout(noticeTimer);
  if (!bad) noticeTimer = setTimeout(() => { find("#notice").hidden = true; }, 5000);
}

function setToken(token) {
  storeToken(token);
  find("#sign-in").hidden = Boolean(token);
  for (const part of ["main", "#sign-out", "#state", "#summary"]) find(part).hidden = !token;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  if (token) refreshAll();
}

async function api(path, body) {
  const token = storedToken();
  try {
    return await callApi(token, path, body);
  } catch (error) {
    if (error.status === 401 && token === storedToken()) {
      setToken("");
      notify(WRONG_TOKEN, true);
    }
    throw error;
  }
}

/** Gives the error, or null once it is done. `source` takes no other order meanwhile. */
async function order(source, path, body) {
  if (source.ariaBusy === "true") return new Error("The last order has not been answered yet.");
  source.ariaBusy = "true";
  try {
    notify((await api(path, body)).message);
    refreshAll();
    return null;
  } catch (error) {
    return error;
  } finally {
    source.ariaBusy = "false";
  }
}

async function orderOrComplain(source, path, body) {
  const error = await order(source, path, body);
  if (error && error.status !== 401) notify(error.message, true);
  return !error;
}

/**
 * Shows the dialog with only the named `parts`, and on confirmation posts those and `fixed`. It
 * stays open, with what was typed, until the server has carried the order out.
 */
function ask({ verb, subject, path, fixed = {}, parts = [], note = "" }) {
  const form = find("#ask form");
  let warned = false;
  const object = (text, warning = false) => {
    warned = warning;
    Object.assign(find("#objection"), { textContent: text, hidden: !text });
    find("#confirm").textContent = warning ? `${verb} anyway` : verb;
  };
  form.reset();
  object("");
  find("#ask h2").textContent = `${verb} ${subject}`;
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !parts.includes(part.dataset.for);
  }
  Object.assign(find("[data-for=note]"), { textContent: note, hidden: !note });
  form.oninput = () => { if (warned) object(""); };

  const submit = async (event) => {
    event.preventDefault();
    const body = { ...fixed };
    for (const part of parts) body[part] = form.elements[part].value.trim();
    if (path === "ban") Object.assign(body, { seconds: Number(body.seconds), ask_first: !warned });
    const error = await order(form, path, body);
    if (form.onsubmit !== submit || !find("#ask").open) {
      if (error) notify(error.message, true);
    } else if (error) {
      object(error.message, error.status === 409);
    } else {
      find("#ask").close();
    }
  };
  form.onsubmit = submit;
  find("#ask").showModal();
}

function fillChoices(element, choices) {
  if ([...element.children].map(({ value }) => value).join("\n") === choices.join("\n")) return;
  element.replaceChildren(...choices.map((name) => new Option(name, name)));
}

const dateText = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function clockText(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

/** `stale` greys all that was last heard from the server. */
function showState(text, stale = false) {
  Object.assign(find("#state"),
                { textContent: text, className: text === "running" ? "pill" : "pill bad" });
  document.body.classList.toggle("stale", stale);
}

/** Says where the work of the physics is, once that matters. */
function physicsText({ load, frozen_props: frozen, frozen_at: frozenAt, islands }) {
  const percent = (share) => `${(100 * share).toFixed(0)}%`;
  const parts = [`Props and crashes take ${percent(load)} of their budget`];
  if (frozen > 0) parts.push(`${frozen} props are frozen, one at (${frozenAt?.join(", ")})`);
  for (const island of islands.filter((each) => each.load >= 0.05)) {
    parts.push(`${percent(island.load)} for ${island.bodies} bodies round ` +
      `(${island.centre.join(", ")})${island.prop ? `, with ${island.prop}` : ""}`);
  }
  return parts.join(" · ");
}

async function refreshStatus() {
  const [status, { samples }] = await Promise.all([api("status"), api("history")]);
  find("#name").textContent = status.name;
  document.title = `${status.name} · Pileup admin`;
  showState(!status.healthy ? "stuck" : status.draining ? "draining" : "running", !status.healthy);
  find("#summary").textContent = `${status.level} · ${status.mode} · round ${status.round}, ` +
    `${status.phase} · ${status.address} · version ${status.version}`;
  find("#player-count").textContent = `${status.players} of ${status.max_players}`;
  find("#car-count").textContent = `${status.cars} cars`;
  fillChoices(find("#levels"), status.levels);
  fillChoices(find("#mode select"), status.modes);
  if (!modeChosen) find("#mode select").value = status.mode;

  const latest = samples[samples.length - 1] || { tick_ms: 0, kbit_out: 0, kbit_in: 0 };
  find("#tick-now").textContent = `${latest.tick_ms.toFixed(2)} ms of ` +
    `${(1000 / status.tick_rate).toFixed(1)} · ${status.late_ticks} late since the start`;
  Object.assign(find("#physics"), { textContent: physicsText(status.physics),
                                    className: status.physics.frozen_props > 0 ? "bad" : "" });
  find("#traffic-now").textContent =
    `${latest.kbit_out.toFixed(0)} kbit/s out · ${latest.kbit_in.toFixed(0)} in`;
  drawPlot(find("#tick-plot"), samples, [
    { label: "mean", colour: "#4cc38a", field: "tick_ms" },
    { label: "99th percentile", colour: "#f5a623", field: "tick_p99_ms" }], "ms");
  drawPlot(find("#traffic-plot"), samples, [
    { label: "out", colour: "#8fd0ff", field: "kbit_out" },
    { label: "in", colour: "#c79bf2", field: "kbit_in" }], "kbit/s");
}

/** Orders name the key, since after a restart the id is somebody else's. */
function playerRow(player, here) {
  const { id, name, role, address, key } = player;
  const about = { subject: name, fixed: { player: key } };
  const kick = () => ask({ ...about, verb: "Kick", path: "kick", parts: ["reason"] });
  const ban = () => ask({ ...about, verb: "Ban", path: "ban", parts: ["by", "seconds", "reason"] });
  const link = player.connected
    ? [`${player.rtt_ms.toFixed(0)} ms`, `${(100 * player.loss).toFixed(1)}%`]
    : [here ? "dropped" : "left", ""];
  const car = player.watching ? "watching" : player.car || "";
  return {
    key,
    dim: !player.connected,
    cells: [id, name, role, car, address, key, ...link,
            [["Kick", here ? kick : null], ["Ban", ban]]],
  };
}

async function refreshPlayers() {
  const { players, left } = await api("players");
  names = new Map(players.map(({ id, name }) => [id, name]));
  tables.players.update([
    ...players.map((player) => playerRow(player, true)),
    ...left.map((player) => playerRow(player, false))]);
}

async function refreshMap() {
  const { level_serial: serial, cars } = await api("cars");
  if (!outline || outline.level_serial !== serial) outline = await api("map");
  drawMap(find("#map"), outline, cars, names);
}

async function refreshBans() {
  const { bans } = await api("bans");
  tables.bans.update(bans.map(({ target, name, reason, expires, from_file: fromFile }, index) => {
    const unban = (event) => orderOrComplain(event.target, "unban", { target });
    return {
      key: fromFile ? index : target,
      cells: [target, name, reason, expires ? dateText(expires) : "for ever",
              [fromFile ? ["In file", null] : ["Unban", unban]]],
    };
  }));
}

async function refreshRecords() {
  const { records } = await api("records");
  tables.records.update(records.map(({ level, car, name, key, seconds, at }) => ({
    key: [level, car, key].join("\n"),
    words: [key],
    cells: [level, car, name, clockText(seconds, 3), dateText(at)],
  })));
}

function openRound({ id, at, level, mode, standings }) {
  const time = (seconds) => seconds ? clockText(seconds, 3) : "";
  find("#round h2 span").textContent = `Result ${id}: ${mode} on ${level}, ${dateText(at)}`;
  tables.standings.clear();
  tables.standings.update(standings.map((row, index) => ({
    key: index,
    cells: [row.place, row.name, row.car, row.laps, row.score, time(row.best_lap_s),
            row.out ? "out" : time(row.finish_s), row.autopilot ? "autopilot" : row.key],
  })));
  find("#round").showModal();
}

async function refreshResults() {
  const search = tables.results.wanted;
  const { results } = await api(`results?${new URLSearchParams({ count: RESULTS_SHOWN, search })}`);
  if (search !== tables.results.wanted) return;
  const firstThree = (standings) =>
    standings.slice(0, 3).map(({ place, name }) => `${place}. ${name}`).join("  ");
  const rows = results.map((result) => ({
    key: result.id,
    cells: [result.id, dateText(result.at), result.level, result.mode, clockText(result.seconds, 0),
            firstThree(result.standings), [["Open", () => openRound(result)]]],
  }));
  const note = rows.length < RESULTS_SHOWN
    ? "" : `The newest ${RESULTS_SHOWN}; search finds the rest.`;
  tables.results.update(rows, { note, searched: search });
}

const REFRESHES = [
  [refreshMap, 250], [refreshStatus, 1000], [refreshPlayers, 1000], [refreshBans, 2000],
  [refreshRecords, 5000], [refreshResults, 5000]];

async function attempt(refresh) {
  if (!storedToken() || document.hidden) return;
  try {
    await refresh();
  } catch (error) {
    if (refresh === refreshStatus) showState("no answer", true);
    else if (error.status === 400 || error.status === 500) notify(error.message, true);
  }
}

function refreshAll() {
  for (const [refresh] of REFRESHES) attempt(refresh);
}

function repeat(refresh, pauseMs) {
  setTimeout(() => attempt(refresh).then(() => repeat(refresh, pauseMs)), pauseMs);
}

/** `handle` gives whether it took the input, which is otherwise kept. */
function onSubmit(selector, handle) {
  const form = find(selector);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await handle(Object.fromEntries(new FormData(form)), form)) form.reset();
  };
}

async function signIn({ token }) {
  try {
    await callApi(token.trim(), "status");
  } catch (error) {
    notify(error.status === 401 ? WRONG_TOKEN : error.message, true);
    return false;
  }
  notify("");
  setToken(token.trim());
  return true;
}

/** A link carries the token after "#", which browsers do not send. */
function signInFromLink() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname);
  setToken(linked || storedToken());
}

// The second click of a double click would land on whatever the first one put there.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

onSubmit("#sign-in", signIn);
for (const path of ["announce", "level"]) {
  onSubmit(`#${path}`, (body, form) => orderOrComplain(form, path, body));
}
onSubmit("#mode", async (body, form) => {
  if (await orderOrComplain(form, "mode", body)) modeChosen = false;
  return false;
});
find("#mode select").onchange = () => { modeChosen = true; };
find("#notice").onclick = () => notify("");
find("#sign-out").onclick = () => setToken("");
find("#cancel").onclick = () => find("#ask").close();
find("#reload").onclick = (event) => orderOrComplain(event.target, "reload", {});
find("#add-ban").onclick = () => ask({
  verb: "Ban", subject: "a key or an address", path: "ban", parts: ["target", "seconds", "reason"],
});
find("#drain").onclick = () => ask({
  verb: "Drain", subject: "the server", path: "drain",
  note: "Nobody else can join, and the server stops when this round ends.",
});
addEventListener("hashchange", signInFromLink);
document.addEventListener("visibilitychange", refreshAll);
signInFromLink();
for (const [refresh, pauseMs] of REFRESHES) repeat(refresh, pauseMs);
