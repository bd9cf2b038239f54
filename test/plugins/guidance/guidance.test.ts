import { readdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withBlock, withoutBlock } from '../../../plugins/guidance/block';
import { openProject } from '../../support/project';
import { CONFIG } from '../tasks/support';
import '../../support/seeded';

const SKILL = '.claude/skills/vector-workbench/SKILL.md';

it('writes for all five agents, once, and removes every trace', async () => {
  const project = await openProject({
    files: { ...CONFIG, 'AGENTS.md': '# Ours\r\nNo final newline', 'CLAUDE.md': 'Mine' },
  });
  const listing = () => readdirSync(project.root, { recursive: true }).sort();
  const before = listing();
  expect((await project.run('guidance.install')).changed).toHaveLength(5);
  expect(project.read('AGENTS.md')).toMatch(/^# Ours\r\nNo final newline\r\n\r\n<!--[^]*vwb task claim/);
  expect(project.read(SKILL)).toMatch(/^---\nname: vector-workbench\n[^]*beans_query/);
  expect(await project.run('guidance.install')).toEqual({ changed: [], kept: [] });
  await project.run('guidance.remove');
  expect(project.read('AGENTS.md')).toBe('# Ours\r\nNo final newline');
  expect(listing()).toEqual(before);
});

it("keeps the user's text: beside ours, inside ours, and under our file names", async () => {
  const project = await openProject({ files: { ...CONFIG, [SKILL]: 'My own skill' } });
  expect((await project.run('guidance.install')).kept).toEqual([SKILL]);
  const edited = project.read('GEMINI.md').replace('@./AGENTS.md', '@./OURS.md');
  await project.write({ 'AGENTS.md': `Above\n${project.read('AGENTS.md')}Below\n`, 'GEMINI.md': edited });
  expect((await project.run('guidance.remove')).kept).toEqual(['GEMINI.md']);
  expect(['AGENTS.md', 'GEMINI.md', SKILL].map(path => project.read(path))).toEqual([
    'Above\nBelow\n',
    edited,
    'My own skill',
  ]);
});

it('names a merge conflict, and leaves its file alone', async () => {
  const text = 'Rules\n<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> work\n';
  const project = await openProject({ files: { ...CONFIG, 'AGENTS.md': text } });
  await expect(project.run('guidance.install')).rejects.toMatchObject({
    code: 'merge-conflict',
    details: { path: 'AGENTS.md', line: 2 },
  });
  expect(project.read('AGENTS.md')).toBe(text);
});

it('writes one block into files that are links to each other', async () => {
  const project = await openProject({ files: { ...CONFIG, 'AGENTS.md': 'Mine\n' } });
  symlinkSync('AGENTS.md', `${project.root}/GEMINI.md`);
  await project.run('guidance.install', { agent: ['codex', 'gemini'] });
  expect(project.read('GEMINI.md').match(/workbench:begin/g)).toHaveLength(1);
  expect(project.read('GEMINI.md')).toContain('vwb task claim');
  await project.run('guidance.remove');
  expect(project.read('GEMINI.md')).toBe('Mine\n');
});

it('points at a CLAUDE.md that a new AGENTS.md would hide', async () => {
  const project = await openProject({ files: { ...CONFIG, 'CLAUDE.md': 'Mine' } });
  await project.run('guidance.install', { agent: ['opencode'] });
  expect(project.read('AGENTS.md')).toContain('CLAUDE.md');
});

it("teaches context and checks, and retires Copilot's own copy", async () => {
  const old = '.github/instructions/vector-workbench.instructions.md';
  const project = await openProject({
    files: {
      '.vector/checks.yaml': 'checks: { unit: { run: npm test } }\n',
      [old]: withBlock(undefined, 'Old\n', "---\napplyTo: '**'\n---\n\n"),
    },
  });
  await project.run('guidance.install', { agent: ['copilot'] });
  expect(project.read('AGENTS.md')).toMatch(/check_run[^]*context_get/);
  expect(() => project.read(old)).toThrow('ENOENT');
});

it('has nothing to write for a project without tasks', async () => {
  await expect((await openProject()).run('guidance.install')).rejects.toMatchObject({
    code: 'nothing-to-teach',
  });
});

it('gives back any text exactly, after a refresh too', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\r\n', '$&', '\uFEFF') });
  fc.assert(
    fc.property(texts, text => withoutBlock(withBlock(withBlock(text, 'old\n'), 'new\n')) === text),
    { numRuns: 1000 },
  );
});
