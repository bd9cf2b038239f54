import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import type { ItemParser } from '../../api';
import { nativeImport } from '../plugins/native-import';
import { defaultExport } from '../plugins/plugin-package';
import { parseFile, type ParseJob } from './parse-file';

const { job, parserFile } = workerData as { job: ParseJob; parserFile: string };
const loading: Promise<unknown> = parserFile.endsWith('.cjs')
  ? Promise.resolve(createRequire(parserFile)(parserFile))
  : nativeImport(pathToFileURL(parserFile).href);

async function parseBatch(paths: readonly string[]): Promise<string> {
  const parser = defaultExport(await loading) as ItemParser;
  const entries: string[] = [];
  for (const path of paths) {
    const entry = await parseFile(parser, job, path);
    if (entry) entries.push(entry);
  }
  // Parsing JSON is quicker for the main thread than receiving the objects.
  return `[${entries.join(',')}]`;
}

// Batches are answered in the order that they came.
let turn: Promise<void> = Promise.resolve();
parentPort?.on('message', (paths: string[]) => {
  turn = turn.then(async () => parentPort?.postMessage(await parseBatch(paths)));
});
