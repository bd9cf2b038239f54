import { describe, expect, it } from 'vitest';
import { html } from '../../src/api';
import { inlinePlugin, openProject } from '../support/project';

const action = id => ({ id, title: id, effect: 'read', surfaces: ['cli'] });

/** A plugin with one fence and one action, both named after it. */
function feature(id, manifest = {}, activate = undefined) {
  return inlinePlugin(
    { id, blocks: [{ language: id }], actions: [action(`${id}.get`)], ...manifest },
    async ctx => {
      ctx.blocks.register({ language: id, render: () => html`<b>${id}</b>` });
      ctx.actions.handle(`${id}.get`, { run: () => ctx.settings });
      await activate?.(ctx);
    },
  );
}

const open = (plugins, files = {}, options = {}) => openProject({ only: true, plugins, files, ...options });
const states = async project =>
  Object.fromEntries((await project.plugins()).map(({ id, state }) => [id, state]));
const reasonOf = async (project, id) => (await project.plugins()).find(plugin => plugin.id === id).reason;
const toggles = yaml => ({ '.vector/workbench.yaml': `plugins:\n${yaml}\n` });

describe('toggles', () => {
  it('remove a plugin and those that require it, and bring them back, without a restart', async () => {
    const plugins = [feature('base'), feature('upper', { requires: ['base'] }), feature('other')];
    const project = await open(plugins, { 'a.md': '```upper\n```\n```other\n```\n' });
    expect((await project.render('a.md')).html).toContain('<b>upper</b>');

    await project.write(toggles('  base: false'));
    expect(await states(project)).toEqual({ base: 'off', upper: 'off', other: 'on' });
    const { html: page } = await project.render('a.md');
    expect(page).toMatch(/Shown as code.*upper.*requires &quot;base&quot;/);
    expect(page).toContain('<b>other</b>');
    await expect(project.run('upper.get')).rejects.toMatchObject({ code: 'plugin-off' });

    await project.write(toggles('  base: true'));
    expect((await project.render('a.md')).html).toContain('<b>upper</b>');
  });

  it('restart a plugin when one that it may use comes or goes', async () => {
    const seen = [];
    const user = inlinePlugin(
      { id: 'user', optional: ['base'] },
      ctx => void seen.push(ctx.useOptional('base')),
    );
    const project = await open([user, feature('base', {}, ctx => ctx.provide('base', 42))]);
    await project.plugins();
    await project.write(toggles('  base: false'));
    await project.plugins();
    expect(seen).toEqual([42, undefined]);
  });

  it('validate settings, and keep the last good ones through a typo', async () => {
    const settings = {
      type: 'object',
      additionalProperties: false,
      properties: { size: { type: 'integer', default: 3 } },
    };
    let problems;
    const project = await open([feature('a', { settings }, ctx => (problems = ctx.problems))]);
    expect(await project.run('a.get')).toEqual({ size: 3 });
    await project.write(toggles('  a: { size: 5 }'));
    await project.write(toggles('  a:\n    szie: 6'));
    expect(await project.run('a.get')).toEqual({ size: 5 });
    expect(await problems.current()).toMatchObject([
      { line: 3, message: expect.stringContaining('Did you mean "size"?') },
    ]);
    await project.write(toggles('  a: [unclosed'));
    expect(await project.run('a.get')).toEqual({ size: 5 });
    await project.write(toggles('  a: { size: 6 }'));
    expect([await project.run('a.get'), await problems.current()]).toEqual([{ size: 6 }, []]);
  });
});

describe('a bad plugin costs only itself and those that require it', () => {
  it.each([
    ['throws', () => Promise.reject(new Error('boom')), /boom/],
    ['never finishes', () => new Promise(() => {}), /did not finish within/],
    ['uses a service that it did not declare', ctx => ctx.use('other'), /Add "other" to "requires"/],
    [
      'handles an action that it did not declare',
      ctx => ctx.actions.handle('x.y', {}),
      /Declare the action "x.y"/,
    ],
  ])('when it %s', async (_name, activate, reason) => {
    const plugins = [
      feature('bad', {}, activate),
      feature('upper', { requires: ['bad'] }),
      feature('other'),
      feature('loose', { optional: ['bad'] }),
    ];
    const project = await open(
      plugins,
      { 'a.md': '```bad\n```\n```loose\n```' },
      { activationLimitMs: 1500 },
    );
    expect((await project.render('a.md')).html).toMatch(/Shown as code[^]*<b>loose<\/b>/);
    expect(await states(project)).toEqual({ bad: 'failed', upper: 'failed', other: 'on', loose: 'on' });
    expect(await reasonOf(project, 'bad')).toMatch(reason);
    expect(project.messages[0]).toContain('Plugin "bad"');
  });

  it('when its requirements are missing or circular, or its fence is taken', async () => {
    const project = await open([
      feature('good'),
      feature('lost', { requires: ['goood'] }),
      feature('ping', { requires: ['pong'] }),
      feature('pong', { requires: ['ping'] }),
      feature('thief', { blocks: [{ language: 'good' }] }),
    ]);
    expect((await project.plugins()).map(({ reason }) => reason)).toEqual([
      undefined,
      'It requires "goood", which is not installed. Did you mean "good"?',
      'Its requirements are circular: ping -> pong -> ping.',
      'Its requirements are circular: ping -> pong -> ping.',
      'It claims the fence "good", which belongs to "good".',
    ]);
  });

  it('when one of its teardowns throws', async () => {
    const undone = [];
    const project = await open([
      feature('a', {}, ctx => {
        ctx.own(() => undone.push('first'));
        ctx.own(() => Promise.reject(new Error('stuck')));
        ctx.events.files$.subscribe({ complete: () => undone.push('events') });
      }),
    ]);
    await project.plugins();
    await project.write(toggles('  a: false'));
    expect([undone, project.messages]).toEqual([
      ['events', 'first'],
      ['Plugin "a" failed to clean up: stuck'],
    ]);
  });
});

it('starts only the plugins that a request needs', async () => {
  const started = [];
  const project = await open(['a', 'b'].map(id => feature(id, {}, () => started.push(id))));
  await project.run('b.get');
  expect(started).toEqual(['b']);
});

describe('actions', () => {
  const input = { type: 'object', required: ['mode'], properties: { mode: { enum: ['fast', 'slow'] } } };
  const runner = inlinePlugin(
    { id: 'a', actions: [{ ...action('a.go'), effect: 'run', input }] },
    ({ actions }) => {
      actions.handle('a.go', { run: ({ mode }) => mode });
    },
  );

  it('refuse invalid input, naming the valid values', async () => {
    await expect((await open([runner])).run('a.go', { mode: 'fsat' })).rejects.toThrow(
      '"mode" must be one of: fast, slow.',
    );
  });

  it('run nothing in an untrusted workspace', async () => {
    await expect(
      (await open([runner], {}, { trusted: false })).run('a.go', { mode: 'fast' }),
    ).rejects.toThrow('Restricted Mode');
  });
});

describe('every built-in plugin', () => {
  it('can be switched off, taking with it only those that require it', async () => {
    const project = await openProject({ files: { 'a.md': '# A\n\n[[a.md]]\n' } });
    const manifests = project.workbench.host.builtIns.map(({ manifest }) => manifest);
    const needs = (manifest, id) =>
      manifest.id === id ||
      manifest.requires?.some(other =>
        needs(
          manifests.find(m => m.id === other),
          id,
        ),
      );
    for (const { id } of manifests) {
      await project.write(toggles(`  ${id}: false`));
      expect(await states(project)).toEqual(
        Object.fromEntries(manifests.map(m => [m.id, needs(m, id) ? 'off' : 'on'])),
      );
      const offered = (await project.run('action.list')).filter(({ plugin }) => plugin !== 'core');
      expect(offered.map(a => a.id)).toEqual(
        manifests.flatMap(m => (needs(m, id) ? [] : (m.actions ?? []).map(a => a.id))),
      );
      expect((await project.render('a.md')).title).toBe('A');
    }
    expect(project.messages).toEqual([]);
  });
});
