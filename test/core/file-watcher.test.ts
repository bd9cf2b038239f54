import { expect, it, onTestFinished, vi } from 'vitest';
import { FileWatcher } from '../../src/core/files/file-watcher';
import { openProject } from '../support/project';

async function watching() {
  const { workbench, root } = await openProject({ only: true });
  let report;
  workbench.host.watch = (_folder, onChange) => ((report = onChange), { dispose() {} });
  workbench.get(FileWatcher).watch(root, '');
  const batches = [];
  workbench.events.files$.subscribe(({ paths }) => batches.push(paths));
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  function change(count, pause) {
    for (let file = 0; file < count; file++)
      report({ paths: [`${root}/${vi.getMockedSystemTime()?.getTime()}-${file}`] });
    vi.advanceTimersByTime(pause);
  }
  return { batches, change };
}

it('announces a checkout that arrives in parts once, and a single change after it at once', async () => {
  const { batches, change } = await watching();
  for (let part = 0; part < 10; part++) change(500, 250);
  vi.advanceTimersByTime(1000);
  expect(batches).toEqual(['all']);
  change(1, 20);
  expect(batches[1]).toHaveLength(1);
});

it('does not let a program that never stops writing hide its changes', async () => {
  const { batches, change } = await watching();
  for (let part = 0; part < 110; part++) change(100, 100);
  expect(batches).toEqual(['all']);
});
