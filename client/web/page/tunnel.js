// Carries the game's datagrams to the page's own server: over WebRTC, or else a WebSocket.

const WEBRTC_PATIENCE_MS = 2000;
const REOPEN_PAUSE_MS = 500;
/** More than this is dropped, as by a full socket buffer. */
const MAX_WAITING_DATAGRAMS = 2048;
const MAX_UNSENT_BYTES = 32 << 10;

/**
 * The server is ICE-lite and always answers alike, so the page writes the answer for it.
 * @param {{port: number, password: string, fingerprint: string}} server
 */
function answerFrom(server) {
  const host = location.hostname === 'localhost' ? '127.0.0.1' : location.hostname.replace(/[[\]]/g, '');
  // A container or a router may publish both of the server's ports under another number.
  const ports = [...new Set([server.port, Number(location.port)])].filter(Boolean);
  return [
    'v=0', 'o=- 1 1 IN IP4 0.0.0.0', 's=-', 't=0 0', 'a=group:BUNDLE 0', 'a=ice-lite',
    'm=application 9 UDP/DTLS/SCTP webrtc-datachannel', 'c=IN IP4 0.0.0.0', 'a=mid:0',
    'a=ice-ufrag:pileup', `a=ice-pwd:${server.password}`,
    `a=fingerprint:sha-256 ${server.fingerprint}`, 'a=setup:passive', 'a=sctp-port:5000',
    ...ports.map((port, i) => `a=candidate:${i + 1} 1 udp ${2130706431 - i} ${host} ${port} typ host`),
    'a=end-of-candidates', '',
  ].join('\r\n');
}

export class Tunnel {
  #wanted;
  #onDatagram;
  /** @type {?RTCPeerConnection} */
  #peer = null;
  /** @type {RTCDataChannel | WebSocket | null} */
  #channel = null;
  /** @type {ArrayBuffer[]} */
  #waiting = [];
  /** @type {?Uint8Array} */
  #unsent = null;
  #timer = 0;
  #closed = false;

  /**
   * @param {?string} wanted 'webrtc' or 'websocket' to force one
   * @param {() => void} onDatagram
   */
  constructor(wanted, onDatagram) {
    this.#wanted = wanted;
    this.#onDatagram = onDatagram;
    if (wanted === 'websocket') this.#openWebSocket();
    else this.#openWebRtc().catch(() => this.#fallBack());
  }

  /** @param {Uint8Array} view */
  send(view) {
    if (!this.#channel || !this.#isOpen()) this.#unsent = view.slice();
    else if (this.#channel.bufferedAmount < MAX_UNSENT_BYTES) this.#channel.send(view.slice());
  }

  /**
   * Copies the next datagram into `view`, and gives its size; 0 if none waits.
   * @param {Uint8Array} view
   */
  receive(view) {
    const datagram = this.#waiting.shift();
    if (!datagram || datagram.byteLength > view.length) return 0;
    view.set(new Uint8Array(datagram));
    return datagram.byteLength;
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    // The farewell has to leave first.
    setTimeout(() => (this.#peer ?? this.#channel)?.close(), REOPEN_PAUSE_MS);
  }

  #isOpen() {
    const state = this.#channel?.readyState;
    return state === 'open' || state === WebSocket.OPEN;
  }

  /** @param {RTCDataChannel | WebSocket} channel */
  #use(channel) {
    this.#channel = channel;
    channel.binaryType = 'arraybuffer';
    channel.onopen = () => this.#unsent && this.send(this.#unsent);
    channel.onmessage = (/** @type {MessageEvent<ArrayBuffer>} */ event) => {
      if (this.#waiting.length < MAX_WAITING_DATAGRAMS) this.#waiting.push(event.data);
      if (!this.#closed) this.#onDatagram();
    };
  }

  async #openWebRtc() {
    const peer = this.#peer = new RTCPeerConnection();
    this.#use(peer.createDataChannel('', {negotiated: true, id: 0, ordered: false, maxRetransmits: 0}));
    const [response] = await Promise.all([fetch('webrtc.json'), peer.setLocalDescription()]);
    await peer.setRemoteDescription({type: 'answer', sdp: answerFrom(await response.json())});
    this.#timer = setTimeout(() => this.#checkWebRtc(), WEBRTC_PATIENCE_MS);
  }

  #checkWebRtc() {
    const giveUp = () => this.#isOpen() || this.#fallBack();
    // Once UDP is known to pass, the rest is worth a longer wait.
    if (this.#peer?.iceConnectionState !== 'connected') giveUp();
    else this.#timer = setTimeout(giveUp, 2 * WEBRTC_PATIENCE_MS);
  }

  #fallBack() {
    if (this.#wanted === 'webrtc' || this.#closed) return;
    console.log('WebRTC did not get through, so a WebSocket is taken.');
    this.#peer?.close();
    this.#peer = null;
    this.#openWebSocket();
  }

  #openWebSocket() {
    if (this.#closed) return;
    const socket = new WebSocket(new URL('play', location.href).href.replace(/^http/, 'ws'));
    this.#use(socket);
    // The game's connection outlasts its tunnel, as when a proxy restarts.
    socket.onclose = () => {
      this.#timer = setTimeout(() => this.#openWebSocket(), REOPEN_PAUSE_MS);
    };
  }
}
