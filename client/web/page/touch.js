// Buttons for thumbs. They appear at the first touch.

const byId = (id) => document.getElementById(id);

export function offerTouchControls(client, toggleFullScreen) {
  const show = () => byId('touch').hidden = false;
  if (matchMedia('(pointer: coarse)').matches) show();
  addEventListener('touchstart', show, {passive: true});
  byId('touch').addEventListener('contextmenu', (event) => event.preventDefault());

  for (const button of document.querySelectorAll('[data-action]')) {
    const set = (down) => {
      if (button.classList.contains('down') === down) return;
      button.classList.toggle('down', down);
      client.press(button.dataset.action, down);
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

  const chat = byId('chat');
  byId('full-screen').addEventListener('click', toggleFullScreen);
  byId('open-chat').addEventListener('click', () => {
    chat.hidden = false;
    chat.line.focus();
  });
  chat.line.addEventListener('blur', () => chat.hidden = true);
  chat.addEventListener('submit', (event) => {
    event.preventDefault();
    if (chat.line.value.trim()) client.say(chat.line.value);
    chat.reset();
    byId('canvas').focus();
  });
}
