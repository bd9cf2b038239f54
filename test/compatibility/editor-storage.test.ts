// What the editor keeps for one person. Our own readers run here, on a stand-in for VS Code's state and secrets.
import { readFileSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { TheService } from '../../plugins/memory/service';
import { prepareDaemon } from '../../plugins/memory/vscode/daemon';
import { Recorder } from '../../plugins/memory/vscode/recorder';
import { Connection } from '../../plugins/mimir/connection';
import { Service } from '../../plugins/tasks/service';
import { SearchView } from '../../plugins/tasks/vscode/search-view';
import { ViewState } from '../../plugins/tasks/vscode/view-state';
import { Editor } from '../../src/api';
import { PageMemory } from '../../src/hosts/vscode/preview/page-memory';
import { openMemory } from '../plugins/memory/support';
import { openContext } from '../support/project';
import { openView, withEditor } from './editor-stand-in';
import { SAMPLE, STARTER } from './sample';

vi.mock('vscode', () => ({
  SymbolKind: {},
  commands: { executeCommand() {} },
  window: { showInformationMessage: async () => 'Retry', setStatusBarMessage() {} },
  workspace: { getConfiguration: () => new Map() },
}));

const stored = (name: string) => readFileSync(`${SAMPLE}-editor/${name}`, 'utf8');

it("restores a page's place, values and half-typed text", () => {
  expect(new PageMemory(`${SAMPLE}-editor/pages.json`, console).get('document:rfc-1')).toEqual({
    scroll: { line: 12, offset: 8 },
    variables: { 'document-type': 'rfc' },
    drafts: {
      'form name 0': { text: 'Half a title' },
      'review comment': { subject: { from: 15, to: 15, quote: 'Money' }, text: 'Half a comment' },
    },
  });
});

it('restores the filter and order of tasks, and a saved search', async () => {
  const { ctx } = await openContext({ copyFrom: STARTER, requires: ['tasks'] });
  const inEditor = withEditor(ctx, { state: JSON.parse(stored('state.json')) });
  const state = new ViewState(inEditor, ctx.use(Service));
  expect(state.filter$.value).toEqual({ text: 'refund', status: ['in-progress'], type: ['bug'] });
  expect(state.sort$.value).toBe('updated');
  const view = openView(new SearchView(inEditor, state));
  const results = () => view.posted.findLast(({ id }) => id === 'results')?.html;
  await expect.poll(results).toContain('Bugs at work');
  await view.send({ type: 'click', name: 'load', value: 'Bugs at work' });
  await expect.poll(results).toContain('shop-gdh6');
});

it('saves a memory that was waiting for its store', async () => {
  const { ctx, memory } = await openMemory();
  const recorder = new Recorder(withEditor(ctx, { state: JSON.parse(stored('state.json')) }), undefined);
  await recorder.retry(recorder.unsaved$.value[0].key);
  expect(await memory.list()).toMatchObject([
    {
      type: 'error',
      content: expect.stringContaining('Stop the old server.'),
      command: 'npm start',
      exitCode: 1,
    },
  ]);
});

it('finds the tokens of both servers', async () => {
  const { ctx, daemon } = await openMemory('main');
  const inEditor = withEditor(ctx, {
    secrets: JSON.parse(stored('secrets.json').replace('ENDPOINT', daemon.url)),
  });
  const link = await ctx.use(TheService).requireDaemon();
  await prepareDaemon(inEditor, link);
  expect(await link.client.token()).toBe('sample-memory-token');
  const connection = new Connection(ctx);
  connection.editor = { setting: () => '', secrets: inEditor.use(Editor).secrets };
  expect(await connection.token('https://mimir.example.org')).toBe('sample-mimir-token');
});
