import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { corpora, hasCorpora, openProject } from '../support/project';

/** Counts by lines, apart from our parser. A fence inside a longer one is an example. */
function countAgentFences(text) {
  let [count, open] = [0, ''];
  for (const [, marks, info] of text.matchAll(/^\s*(`{3,}|~{3,})([^`\n]*)$/gm)) {
    if (open === '') {
      open = marks;
      if (info.startsWith('vector-agent-')) count++;
    } else if (marks.startsWith(open) && info.trim() === '') open = '';
  }
  return count;
}

it.runIf(hasCorpora)('makes a button of every agent fence in the real vault', async () => {
  const project = await openProject({ copyFrom: `${corpora}/vector-vault` });
  const names = readdirSync(join(project.root, 'doc'), { recursive: true }).filter(name =>
    name.endsWith('.md'),
  );
  const [fences, buttons] = [{}, {}];
  for (const path of names.map(name => `doc/${name}`)) {
    fences[path] = countAgentFences(project.read(path));
    buttons[path] =
      (await project.render(path)).html.match(/<button[^>]* class="agent-launch /g)?.length ?? 0;
  }
  expect(buttons).toEqual(fences);
  expect(Object.values(buttons).reduce((sum, count) => sum + count)).toBe(244);
});
