// Buttons for thumbs. They appear at the first touch.

import {byId, element} from './elements.js';

/**
 * @param {import('./client.js').Client} client
 * @param {() => void} toggleFullScreen
 */
export function offerTouchControls(client, toggleFullScreen) {
  const show = () => byId('touch').hidden = false;
  if (matchMedia('(pointer: coarse)').matches) show();
  addEventListener('touchstart', show, {passive: true});
  byId('touch').addEventListener('contextmenu', (event) => event.preventDefault());

  for (const button of byId('touch').querySelectorAll('button')) {
    const {action} = button.dataset;
    if (!action) continue;
    /** @param {boolean} down */
    const set = (down) => {
      if (button.classList.contains('down') === down) return;
      button.classList.toggle('down', down);
      client.press(action, down);
    };
    // Without capture, a thumb can slide from one button to the next.
    button.addEventListener('pointerdown', (event) => {
      event.preventDefault();
      button.releasePointerCapture(event.pointerId);
      set(true);
    });
    button.addEventListener('pointerenter', (event) => set(event.buttons !== 0));
    for (const name of ['pointerup', 'pointerleave', 'pointercancel']) {
      button.addEventListener(name, () => set(false));
    }
  }

  const chat = element('chat', HTMLFormElement);
  const line = element('chat-line', HTMLInputElement);
  byId('full-screen').addEventListener('click', toggleFullScreen);
  byId('open-chat').addEventListener('click', () => {
    chat.hidden = false;
    line.focus();
  });
  line.addEventListener('blur', () => chat.hidden = true);
  chat.addEventListener('submit', (event) => {
    event.preventDefault();
    if (line.value.trim()) client.say(line.value);
    chat.reset();
    byId('canvas').focus();
  });
}
