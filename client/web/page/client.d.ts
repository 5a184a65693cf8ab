// The types of client.js, which Emscripten builds from ../src/bindings.cpp.

export interface Files {
  analyzePath(path: string): {exists: boolean};
  mkdir(path: string): void;
  mount(kind: unknown, options: {autoPersist: boolean}, path: string): void;
  readdir(path: string): string[];
  readFile(path: string): Uint8Array;
  syncfs(populate: boolean, done: (error: unknown) => void): void;
  unlink(path: string): void;
  writeFile(path: string, bytes: Uint8Array, options: {canOwn: boolean}): void;
}

export interface Client {
  FS: Files;
  IDBFS: unknown;
  start(wanted: {name: string, ticket: string, frames: number}): boolean;
  drawFrame(): boolean;
  standBy(): void;
  press(action: string, down: boolean): void;
  say(text: string): void;
  openReplay(file: string): void;
}

export default function createClient(settings: {
  canvas: HTMLCanvasElement,
  page: object,
  printErr(text: string): void,
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void,
}): Promise<Client>;

declare global {
  interface Window {
    /** For the console and for tests. */
    pileup?: Client;
  }
}
