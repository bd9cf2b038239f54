import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { repositoryIn } from '../../support/git';
import { vwb } from '../../support/programs';
import { openContext, openProject } from '../../support/project';

it('writes a vault that validates clean, and in which every type can be created', async () => {
  const project = await openProject();
  expect((await vwb(project, ['init', 'Shop: "A" $&', '--json'])).json.created).toContain(
    '.vector/document-types.yaml',
  );
  await project.reopen();
  expect((await project.run('doc.show', { id: 'project-1' })).title).toBe('Start here: Shop: "A" $&');
  for (const type of ['project', 'rfc', 'task', 'spec', 'ai-rule', 'prompts', 'form', 'template'])
    await project.run('doc.create', { type, title: 'One: more', category: 'misc' });
  expect(await project.run('validate')).toEqual({ problems: [] });
  expect(JSON.parse(project.read('.mcp.json')).mcpServers.vector.command).toBe('mcp-vector');
});

it('writes no page that drifts when the settings change', async () => {
  const project = await openProject();
  const { git } = repositoryIn(project.root);
  const commit = () => {
    git('add', '-A');
    git('commit', '-qm', 'Change');
  };
  await vwb(project, ['init']);
  await project.write({ 'doc/spec/misc/spec-00001-agents.md': '# Agents\n\n[Ours](/.vector/agents.yaml)\n' });
  commit();
  expect((await vwb(project, ['doc', 'create-type', 'memo', 'directory'])).code).toBe(0);
  await project.write({ '.vector/agents.yaml': `${project.read('.vector/agents.yaml')}# Ours\n` });
  commit();
  expect((await vwb(project, ['drift', '--json'])).json.map(({ id }) => id)).toEqual(['spec-00001-agents']);
});

it('gives every button a profile, a prompt and all its variables', async () => {
  const { project, ctx } = await openContext({ requires: ['agent-launcher'] });
  await project.run('init');
  const launcher = ctx.use('agent-launcher');
  const profiles = (await launcher.agents()).flatMap(agent => agent.profiles);
  let buttons = 0;
  for (const { path } of await project.run('doc.list')) {
    const { fences } = await ctx.markdown.outline(project.read(path));
    const form = fences.find(({ language }) => language === 'vector-form')?.body ?? '';
    for (const { language, body } of fences.filter(fence => fence.language.startsWith('vector-agent'))) {
      const names = [
        ...(form.match(/^[\w-]+/gm) ?? []),
        ...(body.match(/(?<=^ {2})[\w-]+/gm) ?? []),
        ...(language.includes('inline') ? ['prompt-message'] : []),
      ];
      const request = {
        prompt: { id: /^prompt: (.*)/m.exec(body)[1] },
        variables: Object.fromEntries(names.map(name => [name, 'x'])),
      };
      expect((await launcher.resolvePrompt(request)).unresolved, path).toEqual([]);
      expect(profiles).toContain(/^profile: (.*)/m.exec(body)[1]);
      buttons++;
    }
  }
  expect(buttons).toBe(8);
});

it('overwrites nothing, and takes no code that is in use', async () => {
  const files = { '.mcp.json': '{}', 'doc/prompts/mine/prompts-2-own.md': 'Mine' };
  const project = await openProject({ files });
  const { skipped, notes } = await project.run('init');
  expect(skipped).toEqual(['.mcp.json', 'doc/prompts/authoring/prompts-00002-create-doc.md']);
  expect(notes).toEqual([expect.stringContaining('.mcp.json was left alone. Run "vwb agent register"')]);
  expect(project.read('.mcp.json')).toBe('{}');
  expect((await project.run('init')).created).toEqual([]);
});

it('updates a project, sets one up in a subfolder, and stays inside', async () => {
  const project = await openProject();
  const tool = (id, folder) => project.run(id, { target_dir: folder, project_name: 'Shop' });
  await tool('init.create', '.');
  await project.write({
    '.vector/agents.yaml': null,
    '.vector/document-types.yaml': `${project.read('.vector/document-types.yaml')}  memo: {layout: directory, code-width: 2}\n`,
  });
  expect(await tool('init.update', project.root)).toContain('25 existing files were skipped');
  expect(project.read('doc/ai-rule/active/ai-rule-00003-documentation.md')).toContain('**memo**');
  await tool('init.create', 'sub');
  expect(project.read('sub/.vector/agents.yaml')).toBe(project.read('.vector/agents.yaml'));
  await expect(tool('init.create', '../other')).rejects.toMatchObject({ code: 'outside-project' });
});

it('is also mcp-vector create-project', async () => {
  const project = await openProject();
  const program = resolve('dist/bin/mcp-vector.cjs');
  const args = [program, 'create-project', 'Shop', '--root', project.root];
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toContain(
    `Created 26 files in ${project.root}`,
  );
  expect(project.read('doc/project/project-00001-start-here.md')).toContain('Shop');
});
