// The worker thread that runs the model, on the WebAssembly build of ONNX Runtime.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { parentPort, workerData } from 'node:worker_threads';
import { Tokenizer } from '@huggingface/tokenizers';
import { InferenceSession, Tensor, env } from 'onnxruntime-web';
import { decodeText, messageOf } from '../../src/api';
import type { Reply, WorkerSetup } from './meaning/embedder';

const MAX_TOKENS = 160;
const MAX_UNKNOWN_SHARE = 0.15;

/**
 * How much a function runs before V8 optimises it. With the usual budget it optimises hundreds, which takes 170 MiB that
 * the process never gives back. With ours it picks only the few that matter, and the model is as fast.
 */
const TIERING_BUDGET = { usual: 1_800_000, ours: 500_000_000 };

/** The flag is the whole process's, and a module reads it as it starts. Electron may have frozen it. */
function setTieringBudget(budget: number): void {
  if (!process.versions.electron) setFlagsFromString(`--wasm-tiering-budget=${budget}`);
}

async function load({
  weights,
  tokenizer: tokenizerFile,
}: WorkerSetup): Promise<(text: string) => Promise<Float32Array>> {
  env.wasm.numThreads = 1;
  env.wasm.wasmPaths = { mjs: pathToFileURL(join(__dirname, 'ort-wasm-simd-threaded.mjs')).href };
  setTieringBudget(TIERING_BUDGET.ours);
  const session = await InferenceSession.create(readFileSync(weights)).finally(() =>
    setTieringBudget(TIERING_BUDGET.usual),
  );
  const tokenizer = new Tokenizer(JSON.parse(decodeText(readFileSync(tokenizerFile))) as object, {});
  return async text => {
    const { ids, tokens } = tokenizer.encode(text);
    // The last token closes the text, and stays.
    ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
    const valuesOf = (input: string): number[] =>
      input === 'input_ids' ? ids : ids.map(() => Number(input === 'attention_mask'));
    const feeds = session.inputNames.map(
      name =>
        [name, new Tensor('int64', BigInt64Array.from(valuesOf(name), BigInt), [1, ids.length])] as const,
    );
    const output = (await session.run(Object.fromEntries(feeds)))[session.outputNames[0] ?? ''];
    const states = output?.data as Float32Array;
    // The mean of the tokens' states, at length 1.
    const sums = new Float32Array(output?.dims.at(-1) ?? 0);
    states.forEach((value, at) => (sums[at % sums.length] = (sums[at % sums.length] ?? 0) + value));
    // All texts in a script that the model cannot read look alike to it. A zero vector leaves them to the words.
    if (tokens.filter(token => token === '[UNK]').length > MAX_UNKNOWN_SHARE * tokens.length) sums.fill(0);
    const length = Math.hypot(...sums) || 1;
    return sums.map(value => value / length);
  };
}

const loading = load(workerData as WorkerSetup);
let turn: Promise<unknown> = loading.catch(() => undefined);
parentPort?.on('message', (text: string) => {
  turn = turn
    .then(async (): Promise<Reply> => ({ vector: await (await loading)(text) }))
    .catch((error): Reply => ({ fault: messageOf(error) }))
    .then(reply => parentPort?.postMessage(reply));
});
