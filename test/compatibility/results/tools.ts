// Each tour calls tools over a real MCP connection, in a project of its own.
import { randomUUID } from 'node:crypto';
import { writeFiles } from '../../../src/testing/fixtures';
import { vwb } from '../../support/programs';
import { RFC, RUN, openSample } from '../sample';
import { moveCode, openEmpty, openShop } from './projects';
import type { Recorder } from './recorder';

async function vault(recorder: Recorder) {
  const project = await openEmpty();
  const { call, refuse } = await recorder.tools(project);
  const here = { target_dir: project.root, project_name: 'Shop' };
  await call('get_version');
  await call('create_project', here);
  await call('update_project', here);
  await call('create_doc_prompt', { doc_type: 'rfc', name: 'Cache', slug: 'cache' });
  await call('create_doc_type_prompt', { doc_type: 'memo', layout: 'directory', 'code-width': 3 });
  await call('beans_init');
  await refuse('find_doc', { doc_type: 'rfc', code: 9 });
}

async function shopTools(recorder: Recorder) {
  const shop = await openShop();
  const { project } = shop;
  const { call } = await recorder.tools(project);
  await call('item_list', { role: 'task' });
  await project.write({ 'docs/adr/0001-a.md': '# 1. A\n' });
  await call('adr_create', { title: 'Queue' });
  await call('item_show', { id: 'rfc-1' });
  await call('item_status', { id: 'rfc-1', status: 'done' });
  const rfc = { doc_type: 'rfc', code: 1 };
  const { content } = await call('find_doc', rfc);
  await call('replace_doc', { ...rfc, content: `${content}\nOld.\n` });
  const patch = `*** Begin Patch\n*** Update File: ${RFC}\n@@\n-Old.\n+[[nothing]]\n*** End Patch`;
  await call('patch_doc', { ...rfc, patch });
  await call('validate');
  await call('validate_fix');
  await call('language_quality_gate', { languages: ['rust'] });
  await call('language_best_practices', { languages: ['rust'] });
  await call('catalog_search', { query: 'cents' });
  await call('links', { id: 'rfc-1' });
  await call('context_get', { target: 'shop-full', budget: 200 });
  await call('check_run', { name: 'unit', for: 'shop-full' });
  await call('gate_show', { id: 'shop-full' });
  await vwb(project, ['gate', 'override', 'shop-full', '--reason', 'Urgent']);
  await call('gate_show', { id: 'shop-full' });
  await call('check_run', { name: 'messy' });

  const review = { id: 'cents_main' };
  const author = { agent: 'robo', model: 'm', version: '1' };
  const comment = { ...review, ...author, place: 'src/pay.txt:1-2', body: '/bug Why?' };
  const { id: thread } = await call('review_comment', comment);
  await call('review_reply', { ...review, ...author, thread, body: '/nit\n```suggestion\nRound up.\n```' });
  await call('review_resolve', { ...review, thread });
  await call('review_comment', { ...review, place: 'src/pay.txt:1', body: 'Gone?', old: true });
  await call('review_show', review);
  await call('review_create', { source: 'main', target: 'cents' });
  await call('review_list');

  const memory = { id: 'port-1' };
  await call('memory_import', { file: 'memories.jsonl' });
  await call('memory_remember', {
    content: 'EADDRINUSE: stop the old gateway.',
    files: ['src/pay.txt'],
    symbols: ['charge'],
    links: ['rfc-1'],
    command: 'make',
    exitCode: 2,
  });
  await call('memory_recall', { query: 'gateway' });
  await call('memory_for_file', { path: 'src/pay.txt' });
  await call('memory_amend', { ...memory, content: 'Changed' });
  await call('memory_rate', { ...memory, rating: 'helpful' });
  await call('memory_archive', memory);
  await call('memory_restore', memory);

  await call('workflow_list');
  await call('workflow_validate', { file: 'cycle.json' });
  const judged = await vwb(project, ['workflow', 'run', 'judged.json', '--agent', 'planner', '--json']);
  for (const run of [RUN, judged.json.id]) await call('workflow_status', { run });
  await call('workflow_runs');

  await moveCode(shop);
  await call('drift_list');
  await call('drift_confirm', { id: 'rfc-1' });
}

async function instruction(recorder: Recorder) {
  const { project } = await openShop();
  const [id, temp] = [randomUUID(), `${project.root}/../temp`];
  writeFiles(temp, { [`vector/instructions/vector-instruction-${id}.txt`]: 'Build it.' });
  const { call } = await recorder.tools(project, { TMPDIR: temp, TEMP: temp });
  await call('get_instruction', { id });
}

/** A long answer says where its next page starts. */
async function pages(recorder: Recorder) {
  const { project } = await openSample();
  const many = (make: (id: string) => object) => Array.from({ length: 101 }, (_, index) => make(`n${index}`));
  const path = '.vscode/lighthouse-reviews/cents_main/comments.json';
  const review = JSON.parse(project.read(path));
  await project.write({
    [path]: JSON.stringify({ ...review, threads: many(id => ({ ...review.threads[0], id })) }),
    [`.vector/runs/${RUN}/tasks.jsonl`]: many(id => ({ id, title: id, status: 'skipped', attempts: 0 }))
      .map(task => `${JSON.stringify(task)}\n`)
      .join(''),
    'long.json': JSON.stringify({ tasks: many(id => ({ id, prompt: 'Go.', dependencies: ['nothing'] })) }),
  });
  const { call } = await recorder.tools(project);
  await call('review_show', { id: 'cents_main' });
  await call('workflow_status', { run: RUN });
  await call('workflow_validate', { file: 'long.json' });
}

async function beans(recorder: Recorder) {
  const { project } = await openShop();
  await project.write({ '.beans/shop-torn--torn.md': '---\ntags: [\n---\n' });
  const { call } = await recorder.tools(project);
  const fields = { priority: 'low', body: 'Soon.', parent: 'epic', tags: ['money'], blockedBy: ['side'] };
  await call('beans_query', { limit: 2 });
  for (const operation of ['refresh', 'filter', 'search', 'sort', 'ready', 'open_config'])
    await call('beans_query', { operation, search: 'Work' });
  await call('beans_query', { operation: 'llm_context', writeToWorkspaceInstructions: true });
  for (const beanId of ['full', 'epic', 'last', 'left']) await call('beans_view', { beanId });
  await call('beans_view', { beanIds: ['full', 'epic', 'last', 'left'] });
  await call('beans_create', { title: 'Refund', ...fields });
  await call('beans_bulk_create', {
    beans: [
      { title: 'Tax', ...fields },
      { title: 'Bad', type: 'nothing' },
    ],
  });
  await call('beans_update', { beanId: 'full', title: 'Cents' });
  await call('beans_edit', { beanId: 'full', priority: 'low' });
  await call('beans_bulk_update', {
    beans: ['full', 'nothing'].map(beanId => ({ beanId, priority: 'high' })),
  });
  await call('beans_complete_tasks', { beanId: 'full' });
  await call('task_claim', { id: 'full' });
  await call('task_from', { source: 'rfc-1', parent: 'epic' });
  await call('beans_update', { beanId: 'twin', status: 'scrapped' });
  await call('beans_reopen', { beanId: 'twin', requiredCurrentStatus: 'scrapped' });
  await call('beans_delete', { beanId: 'wish' });
  await call('beans_delete', { beanIds: ['idea', 'whim'] });
  await call('beans_archive', { beanId: 'gone' });
  await call('beans_archive');
  const file = { path: 'shop-note--note.md', content: '---\ntitle: Note\nstatus: draft\n---\n' };
  for (const operation of ['create', 'read', 'edit', 'delete'])
    await call('beans_bean_file', { operation, ...file });
  await call('beans_output');
}

export const TOOL_TOURS = [vault, shopTools, instruction, pages, beans];
