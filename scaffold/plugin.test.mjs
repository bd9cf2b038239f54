// With the vector-workbench package installed in the project: node --test .vector/plugins/new-plugin/plugin.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createProject } from 'vector-workbench/testing';

test('greets in a fence and through its action', async t => {
  const project = await createProject({
    plugins: [new URL('.', import.meta.url)],
    files: { 'note.md': '```new-plugin\nname: team\n```\n' },
  });
  t.after(() => project.dispose());

  assert.match((await project.render('note.md')).html, /Hello, team!/);
  assert.equal(await project.run('new-plugin.hello'), 'Hello, world!');
});
