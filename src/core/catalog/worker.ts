import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import type { ItemParser } from '../../api';
import { nativeImport } from '../plugins/native-import';
import { defaultExport } from '../plugins/plugin-package';
import { ChunkWriter } from './entry-chunk';
import { parseBatch } from './parse-batch';
import type { ParseJob } from './parse-file';

const { job, parserFile } = workerData as { job: ParseJob; parserFile: string };
const loading: Promise<unknown> = parserFile.endsWith('.cjs')
  ? Promise.resolve(createRequire(parserFile)(parserFile))
  : nativeImport(pathToFileURL(parserFile).href);
const writer = new ChunkWriter();

// Batches are answered in the order that they came.
let turn: Promise<void> = Promise.resolve();
parentPort?.on('message', (paths: string[]) => {
  turn = turn.then(async () => {
    const parser = defaultExport(await loading) as ItemParser;
    parentPort?.postMessage(await parseBatch(parser, job, paths, writer));
  });
});
