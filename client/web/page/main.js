// Loads the client, shows the start form, and runs the frames.

import createClient from './client.js';
import {byId, element} from './elements.js';
import {keepDataFolder, takeDroppedReplays} from './files.js';
import {offerTouchControls} from './touch.js';
import {Tunnel} from './tunnel.js';

/** A hidden tab gets no frames, and timers only each second, so datagrams drive it too. */
const STAND_BY_INTERVAL_MS = 30;

const query = new URLSearchParams(location.search);
const canvas = element('canvas', HTMLCanvasElement);
const nameField = element('name', HTMLInputElement);
const passwordField = element('password', HTMLInputElement);
/** @type {import('./client.js').Client} */
let client;
let running = false;
/** @type {?{name: string, password: string}} */
let request = null;
let startIsShown = false;
let shownProblem = '';
let lastStandBy = 0;

function standBy() {
  if (!running || !document.hidden || performance.now() - lastStandBy < STAND_BY_INTERVAL_MS) return;
  lastStandBy = performance.now();
  client.standBy();
}

/** @param {string} text */
function complain(text) {
  byId('problem').textContent = text;
}

/**
 * Lets a reload go straight back to the wheel. Some browsers' settings forbid the storage.
 * @param {string} [name]
 */
function rejoinName(name) {
  try {
    if (name !== undefined) sessionStorage.setItem('name', name);
    return sessionStorage.getItem('name') ?? '';
  } catch {
    return '';
  }
}

/** What the client calls. */
const page = {
  address: `${location.hostname}:${location.port || (location.protocol === 'https:' ? 443 : 80)}`,
  drawsSlowly: false,

  openTunnel: () => new Tunnel(query.get('transport'), standBy),

  graphicsDevice() {
    const gl = canvas.getContext('webgl2');
    if (!gl) return '';
    const info = gl.getExtension('WEBGL_debug_renderer_info');
    const device = String(gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
    // A phone gets the same light picture as software does.
    page.drawsSlowly = /SwiftShader|llvmpipe|Basic Render/.test(device) || matchMedia('(pointer: coarse)').matches;
    return device;
  },

  toggleFullScreen() {
    const change = document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen?.();
    change?.catch(() => {});  // It is refused unless a key or a tap asked for it.
  },

  /** @param {string} key */
  showKey(key) {
    byId('key').textContent = key;
  },

  /**
   * Called for each frame outside a game. Gives what the player has submitted, or null.
   * @param {string} name
   * @param {string} problem
   * @param {boolean} wantsPassword
   */
  showStart(name, problem, wantsPassword) {
    if (!startIsShown) {
      startIsShown = true;
      byId('start').hidden = byId('join').hidden = false;
      if (!nameField.value && name !== 'player') nameField.value = name;
      if (wantsPassword) byId('password-row').hidden = false;
      (wantsPassword ? passwordField : nameField).focus();
      rejoinName('');
    }
    if (problem !== shownProblem) complain(shownProblem = problem);
    const taken = request;
    request = null;
    if (taken) rejoinName(taken.name);
    return taken;
  },

  hideStart() {
    startIsShown = false;
    byId('start').hidden = true;
    complain(shownProblem = '');
    canvas.focus();
  },

  /** @param {string} text */
  fail(text) {
    running = false;
    byId('start').hidden = false;
    byId('join').hidden = byId('loading').hidden = true;
    complain(text);
  },
};

/** @param {string} url */
async function fetchWithProgress(url) {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${url} gave status ${response.status}`);
  const bar = element('loading', HTMLProgressElement);
  bar.max = Number(response.headers.get('X-Uncompressed-Length') ?? 1);
  bar.value = 0;
  const counter = new TransformStream({
    transform(piece, output) {
      bar.value += piece.length;
      output.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter), {headers: {'Content-Type': 'application/wasm'}});
}

function drawFrame() {
  if (!running) return;
  if (client.drawFrame()) return requestAnimationFrame(drawFrame);
  if (!running) return;
  rejoinName('');
  page.fail('You have left the game. Reload the page to play again.');
}

async function start() {
  if (!document.createElement('canvas').getContext('webgl2')) {
    return page.fail('This browser does not offer WebGL2, which Pileup draws with. Turn on its ' +
                     'hardware acceleration, or try a recent Chrome, Edge, Firefox or Safari.');
  }
  if (![null, 'webrtc', 'websocket'].includes(query.get('transport'))) {
    return page.fail('The link\'s transport must be webrtc or websocket.');
  }
  const name = query.get('name')?.trim() || rejoinName();
  byId('join').hidden = name !== '';
  const module = await WebAssembly.compileStreaming(fetchWithProgress('client.wasm'));
  client = window.pileup = await createClient({
    canvas,
    page,
    printErr: console.log,
    instantiateWasm: (imports, done) => void WebAssembly.instantiate(module, imports).then(done, page.fail),
  });
  await keepDataFolder(client);
  byId('loading').hidden = true;
  running = client.start({
    name,
    ticket: new URLSearchParams(location.hash.slice(1)).get('ticket') ?? '',
    frames: Math.min(Math.max(Math.trunc(Number(query.get('frames'))) || 0, 0), 1e6),
  });
  if (!running) return;
  if (name) page.hideStart();
  offerTouchControls(client, page.toggleFullScreen);
  takeDroppedReplays(client, complain);
  setInterval(standBy, STAND_BY_INTERVAL_MS);
  requestAnimationFrame(drawFrame);
}

// It can be sent while the client still loads.
byId('join').addEventListener('submit', (event) => {
  event.preventDefault();
  request = {name: nameField.value.trim(), password: passwordField.value};
});
canvas.addEventListener('pointerdown', () => canvas.focus());
canvas.addEventListener('contextmenu', (event) => event.preventDefault());
canvas.addEventListener('webglcontextlost', () => page.fail('The browser took the graphics away. Reload the page.'));
document.addEventListener('visibilitychange', standBy);
addEventListener('error', (event) => page.fail(`Pileup stopped: ${event.message}. Reload the page.`));
start().catch((error) => page.fail(`Pileup could not load: ${error.message}`));
