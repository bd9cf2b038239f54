// Fetches the default model into Hugging Face's own cache folder, honouring the variables that its clients do.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { WorkbenchError, messageOf, replaceFile, type ActionCall } from '../../../src/api';

/** Pinned, so that everyone runs the bytes that were measured. */
export const MODEL = {
  name: 'Xenova/all-MiniLM-L6-v2',
  commit: '751bff37182d3f1213fa05d7196b954e230abad9',
  files: [
    {
      path: 'tokenizer.json',
      size: 711_661,
      sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    },
    {
      path: 'onnx/model_quantized.onnx',
      size: 22_972_370,
      sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    },
  ],
};
const DEFAULT_TIMEOUT_S = 30;

type ModelFile = (typeof MODEL.files)[number];

const { env } = process;
const isIntact = (bytes: Buffer, { sha256 }: ModelFile): boolean =>
  createHash('sha256').update(bytes).digest('hex') === sha256;

export function endpoint(): string {
  return (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

export function defaultModelFolder(): string {
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  const hub = env.HF_HUB_CACHE || join(home, 'hub');
  return resolve(hub, `models--${MODEL.name.replace('/', '--')}`, 'snapshots', MODEL.commit);
}

/** Those that are absent or damaged. */
export async function missingFiles(folder: string): Promise<ModelFile[]> {
  const contents = await Promise.all(
    MODEL.files.map(({ path }) => readFile(join(folder, path)).catch(() => undefined)),
  );
  return MODEL.files.filter((file, at) => !contents[at] || !isIntact(contents[at], file));
}

/** The editor's `fetch` follows its own proxy settings, but Node's ignores the variables. */
async function get(url: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const hasProxy = env.HTTPS_PROXY || env.https_proxy || env.HTTP_PROXY || env.http_proxy;
  const undici = hasProxy ? await import('undici') : undefined;
  const { ok, status, body } = await (undici
    ? undici.fetch(url, { signal, dispatcher: new undici.EnvHttpProxyAgent() })
    : fetch(url, { signal }));
  if (!ok || !body) throw new Error(`The server answered ${status}`);
  return body as AsyncIterable<Uint8Array>;
}

async function fetchFile(file: ModelFile, { signal, progress }: ActionCall): Promise<Buffer> {
  if (/^(1|on|yes|true)$/i.test(env.HF_HUB_OFFLINE ?? '')) throw new Error('HF_HUB_OFFLINE is set');
  const stalled = new AbortController();
  const seconds = Number(env.HF_HUB_DOWNLOAD_TIMEOUT) || DEFAULT_TIMEOUT_S;
  const timer = setTimeout(
    () => stalled.abort(new Error(`Nothing arrived for ${seconds} s`)),
    seconds * 1000,
  );
  const chunks: Uint8Array[] = [];
  try {
    const url = `${endpoint()}/${MODEL.name}/resolve/${MODEL.commit}/${file.path}`;
    let [size, reported] = [0, -1];
    for await (const chunk of await get(url, AbortSignal.any([signal, stalled.signal]))) {
      timer.refresh();
      chunks.push(chunk);
      if ((size += chunk.length) > file.size) break;
      const fifths = Math.floor((5 * size) / file.size);
      if (fifths > reported)
        progress(`Downloading ${file.path}: ${(reported = fifths) * 20}%`, size / file.size);
    }
  } finally {
    clearTimeout(timer);
  }
  const bytes = Buffer.concat(chunks);
  if (!isIntact(bytes, file)) throw new Error(`${file.path} has the wrong checksum`);
  return bytes;
}

export async function download(folder: string, files: readonly ModelFile[], call: ActionCall): Promise<void> {
  try {
    for (const file of files) replaceFile(join(folder, file.path), await fetchFile(file, call));
  } catch (error) {
    call.signal.throwIfAborted();
    const cause = messageOf((error instanceof Error && error.cause) || error).replace(/\.$/, '');
    throw new WorkbenchError(
      'download-failed',
      `The model was not downloaded: ${cause}. Search goes on by words. Try again, or give a copy with "vwb index --model FOLDER".`,
    );
  }
}
