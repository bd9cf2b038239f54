import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { doc } from '../plugins/documents/vault';
import { textOf, useEditor } from './support/editor';

const TYPES = '.vector/document-types.yaml';
const DRAFT = 'doc/rfc/draft/rfc-00001-cache-reads.md';
const LINKING = 'doc/rfc/review/rfc-00002-queue.md';
const editor = useEditor({ settings: { 'explorer.compactFolders': false } });
const exists = path => expect.poll(() => existsSync(join(editor.root, path)));
const sidebar = () => textOf(editor.window.row(''));
const heading = () => textOf(editor.window.webview.locator('h1'));

it('offers to set up an empty folder, and opens the starter vault', async () => {
  const { window } = editor;
  await window.showSidebar();
  const button = window.page.getByRole('button', { name: 'Set Up Documents' });
  await button.waitFor();
  await window.screenshot('documents-welcome');

  // The offer gives way to anything that there is to show.
  editor.write({ 'docs/adr/0001-use-queues.md': '# 1. Use queues\n\n## Status\n\nAccepted\n' });
  await window.row('Use queues').waitFor();
  await button.waitFor({ state: 'hidden' });
  await window.screenshot('documents-only-adrs');
  rmSync(join(editor.root, 'docs'), { recursive: true });
  await button.click();
  await window.press('Add');
  await heading().toContain('Start here: project');
  await sidebar().toContain('00001: Start here');
  expect(await window.row('00001: Start here').getAttribute('aria-label')).toMatch(/^00001: [^,]+, doc\//);
  await window.screenshot('documents-starter');
});

it('creates a document from its template, and opens it with one click', async () => {
  const { window } = editor;
  await window.command('Vector: Create Document from Template…');
  await window.pick('What a button');
  await window.answer('Title of the new prompts', 'Unwanted');
  await textOf(window.picks.last()).toMatch(/^New category…/);
  await window.page.keyboard.press('Escape');
  await window.command('Vector: Create Document from Template…');
  await window.pick('A proposal');
  await window.answer('Title of the new rfc', 'Cache reads');
  await textOf(window.tabs).toContain('rfc-00001-cache-reads.md');
  await window.command('View: Close All Editors');
  await sidebar().toContain('RFC1');
  await window.expand(/^RFC/);
  await window.expand(/^draft/);
  await window.row('00001: Cache reads').click();
  await heading().toContain('Cache reads');
});

it('changes the status from the preview, and takes it back', async () => {
  const { window } = editor;
  const before = editor.read(DRAFT);
  const status = window.webview.locator('button.document-status');
  await status.click();
  await window.pick('accepted');
  await exists(DRAFT.replace('draft', 'accepted')).toBe(true);
  await textOf(status).toContain('accepted');
  await window.screenshot('documents-status');
  await window.press('Undo');
  await exists(DRAFT).toBe(true);
  await expect.poll(() => editor.read(DRAFT)).toBe(before);
  await textOf(status).toContain('draft');
});

it('follows the disk, searches by code and filters', async () => {
  const { window } = editor;
  editor.write(doc(LINKING, { title: 'Queue', body: 'After [[rfc-00001-cache-reads]] and [[rfc-9]].\n' }));
  await sidebar().toContain('review');
  await window.command('Vector: Search Documents by Type…');
  await window.pick('A proposal');
  await window.answer('Search rfc', '2');
  await heading().toContain('Queue');
  await sidebar().toContain('00002: Queue');
  await window.command('Vector: Filter Documents…');
  await window.pick('A proposal');
  await window.pick(/^draft/);
  await sidebar().toContain('draft: 1 of 2');
  await sidebar().not.toContain('Queue');
  await window.command('Vector: Clear Document Filters');
  await sidebar().toContain('review');
});

it('keeps the sidebar through a typo, and shows findings in Problems until they are mended', async () => {
  const { window } = editor;
  const config = editor.read(TYPES);
  editor.write({ [TYPES]: config.replace('layout: directory', 'layout: directry') });
  await sidebar().toContain('Did you mean "directory"?');
  await sidebar().toContain('RFC');
  await window.command('Vector: Validate Project');
  const problems = window.page.locator('.markers-panel .monaco-list-row');
  await textOf(problems).toContain('"rfc-9" is broken');
  await window.theme('Light Modern');
  await window.screenshot('documents-problems');
  editor.write({ [TYPES]: config, [LINKING]: editor.read(LINKING).replace(' and [[rfc-9]]', '') });
  await textOf(problems).toBe('');
  await sidebar().toContain('PROJECT');
});

it('renames with its references, as one step of Undo', async () => {
  const { window } = editor;
  await window.command('View: Close All Editors');
  await window.command('Vector: Search Documents by Type…');
  await window.pick('A proposal');
  await window.answer('Search rfc', 'cache');
  await heading().toContain('Cache reads');
  await window.command('Vector: Open Source');
  await window.page.locator('.editor-instance .view-lines').first().waitFor();
  await window.command('Vector: Rename Document…');
  await window.answer('New title');
  await window.answer('New slug', 'store');
  await expect.poll(() => editor.read(LINKING)).toContain('[[rfc-00001-store]]');
  await expect.poll(() => editor.read('doc/rfc/draft/rfc-00001-store.md')).toContain('slug: store');
  await window.page.locator('.editor-instance .view-lines').first().click();
  await window.page.keyboard.press('Control+z');
  await exists(DRAFT).toBe(true);
  await expect.poll(() => window.page.locator('.tab.dirty').count()).toBe(2);
  await window.command('File: Save All Files');
  await expect.poll(() => editor.read(LINKING)).toContain('[[rfc-00001-cache-reads]]');
  await expect.poll(() => editor.read(DRAFT)).toContain('slug: cache-reads');
});

it('follows a rename in the Explorer', async () => {
  const { window } = editor;
  await window.command('File: Reveal Active File in Explorer View');
  await window.row('rfc-00001-cache-reads.md').click();
  await window.page.keyboard.press('F2');
  await window.page.locator('.explorer-folders-view input').fill('rfc-00001-shelf.md');
  await window.page.keyboard.press('Enter');
  await window.press('OK');
  await expect.poll(() => editor.read(LINKING)).toContain('[[rfc-00001-shelf]]');
  await expect.poll(() => editor.read('doc/rfc/draft/rfc-00001-shelf.md')).toContain('id: rfc-00001-shelf');
});

it('keeps the preview open when its document is renamed', async () => {
  const { window } = editor;
  await window.command('View: Close All Editors');
  await window.command('Vector: Search Documents by Type…');
  await window.pick('What this project is');
  await window.answer('Search project', '1');
  await heading().toContain('Start here');
  await window.command('Vector: Rename Document…');
  await window.answer('New title', 'Welcome, *all*');
  await expect.poll(() => window.quickInput.inputValue()).toBe('welcome-all');
  await window.answer('New slug', 'welcome');
  await heading().toBe('Welcome, *all*');
  await textOf(window.tabs).toContain('Preview project-00001-welcome.md');
  await textOf(window.webview.locator('[data-field="id"]')).toContain('project-00001-welcome');
});

it('creates a type, opens its form, and lets actions.yaml start an agent instead', async () => {
  const { window } = editor;
  await window.command('View: Close All Editors');
  await window.command('Vector: Create Document Type…');
  await window.pick('Answer');
  await window.answer('Name of the new type', 'memo');
  await window.pick('In one folder');
  await textOf(window.tabs).toContain('template-00009-memo.md');
  await window.command('Vector: Create Document with an Agent…');
  await window.pick(/^memo/);
  await heading().toContain('Create a document');
  await window.screenshot('documents-form');

  editor.write({
    'stand-in.sh': '#!/bin/sh\necho "$1" > started.txt\n',
    '.vector/agents.yaml': `instructions-dir: '\${system-temp}/vector/instructions'\nagents:\n  stand-in: {command: "${editor.root}/stand-in.sh '<instruction>'"}\nprofiles:\n  code: [stand-in]\n`,
    '.vector/actions.yaml':
      'actions:\n  create-doc: {profile: code, prompt: prompts-00005-create-document, input: {document-type: "#{doc-type}", document-name: A, message: B}}\n',
  });
  chmodSync(join(editor.root, 'stand-in.sh'), 0o755);
  await window.command('View: Close All Editors');
  await window.command('Vector: Create Document with an Agent…');
  await window.pick(/^memo/);
  await window.press('Run');
  await exists('started.txt').toBe(true);
});
