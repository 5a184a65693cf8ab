// The client's files: its data folder in IndexedDB, replays that come in, and pictures that go out.

/** @import {Client, Files} from './client.js' */

const MAX_REPLAY_BYTES = 512 << 20;
const SAVE_INTERVAL_MS = 1000;

/** @param {Files} fs */
function offerDownloads(fs) {
  for (const folder of ['/data/screenshots', '/data/tuning']) {
    if (!fs.analyzePath(folder).exists) continue;
    for (const name of fs.readdir(folder).filter((each) => !each.startsWith('.'))) {
      const href = URL.createObjectURL(new Blob([fs.readFile(`${folder}/${name}`)]));
      Object.assign(document.createElement('a'), {href, download: name}).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      fs.unlink(`${folder}/${name}`);
    }
  }
}

/**
 * Resolves once the folder holds what the last visit left. Without IndexedDB it starts empty.
 * @param {Client} client
 */
export async function keepDataFolder({FS: fs, IDBFS: idbfs}) {
  fs.mkdir('/data');
  fs.mount(idbfs, {autoPersist: true}, '/data');
  const error = await new Promise((resolve) => fs.syncfs(true, resolve));
  if (error) console.warn('The key and the settings will not be kept:', error);
  setInterval(() => offerDownloads(fs), SAVE_INTERVAL_MS);
}

/**
 * @param {Client} client
 * @param {(text: string) => void} complain
 */
export function takeDroppedReplays(client, complain) {
  let last = '';
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', async (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    if (file.size > MAX_REPLAY_BYTES) return complain(`${file.name} is over 512 MiB, too large for a browser.`);
    const bytes = new Uint8Array(await file.arrayBuffer());
    if (last) client.FS.unlink(last);
    last = `/tmp/${file.name}`;
    client.FS.writeFile(last, bytes, {canOwn: true});
    client.openReplay(last);
  });
}
