// A synthetic project for a checkout that has no outside generator. The same sizes always give the same files.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const GROUPS = {
  project: [''],
  prompts: ['actions'],
  task: ['todo', 'done'],
  rfc: ['draft', 'accepted'],
  adr: ['proposed', 'accepted'],
};
const COMMON = 'code-width: 5, create-document-form: form-1';
const TYPES = `doc-type: { template: template-1, prompt-template: template-2, prompt: prompts-2, create-document-type-form: form-2 }
document-types:
  project: { layout: directory, ${COMMON} }
  prompts: { layout: category, ${COMMON} }
${['task', 'rfc', 'adr'].map(type => `  ${type}: { layout: status, ${COMMON}, initial-status: ${GROUPS[type][0]}, statuses: [${GROUPS[type]}] }\n`).join('')}`;

export function makeWorkspace(root, { docs, tasks }) {
  let seed = 1;
  const below = limit => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const oneOf = values => values[below(values.length)];
  const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  const vocabulary = times(5000, () =>
    times(1 + below(3), () => oneOf('bdgklmnrst') + oneOf('aeiou')).join(''),
  );
  // Early words are far more common, as in real text.
  const words = count => times(count, () => vocabulary[below(1 + below(vocabulary.length))]).join(' ');
  const checklist = count => times(count, () => `- [${oneOf(' x')}] ${words(8)}`).join('\n');
  function write(path, text) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }

  const types = Object.keys(GROUPS);
  const documents = times(docs, at => {
    const type = at < types.length ? types[at] : oneOf([...types, 'task', 'task', 'rfc']);
    const [code, title] = [String(at + 1).padStart(5, '0'), words(4)];
    const slug = title.replaceAll(' ', '-');
    return { type, code, title, slug, id: `${type}-${code}-${slug}`, group: oneOf(GROUPS[type]) };
  });
  const [hub, prompt] = documents;
  const fence = () =>
    oneOf([
      `\`\`\`ts\n${times(6, at => `const value${at} = await load('${words(2)}', ${below(100)});\n`).join('')}\`\`\``,
      `\`\`\`vector-agent-action\nlabel: ${words(3)}\nprofile: code\nprompt: ${prompt.id}\n\`\`\``,
    ]);
  const section = at =>
    `### ${at + 1}. ${words(3)}\n\n${words(110)} \`${words(1)}\` **${words(2)}** [[${oneOf(documents).id}]].\n\n${words(100)}.\n\n${at % 2 ? fence() : checklist(5)}\n`;

  if (docs > 0) write('.vector/document-types.yaml', TYPES);
  for (const { type, code, title, slug, id, group } of documents) {
    const place = group && `${type === 'prompts' ? 'category' : 'status'}: ${group}\n`;
    const fields = `id: ${id}\ntype: ${type}\ncode: "${code}"\nslug: ${slug}\ntitle: ${title}\ndescription: ${words(15)}\n${place}created: 2026-01-01\ntags: [${vocabulary[below(40)]}]\n`;
    const partOf = below(20) === 0 || type === 'prompts' ? `Part of [[${hub.id}]].\n\n` : '';
    write(
      join('doc', type, group, `${id}.md`),
      `---\n${fields}---\n\n# ${title}\n\n${partOf}${times(5, section).join('\n')}`,
    );
  }

  if (tasks > 0) write('.beans.yml', 'beans:\n  path: .beans\n  prefix: demo-\n  id_length: 4\n');
  const idOf = at => `demo-${(at + 36 ** 3 * 10).toString(36)}`;
  for (let at = 0; at < tasks; at++) {
    const title = words(5);
    const isEpic = at % 20 === 0;
    const links = isEpic
      ? ''
      : `parent: ${idOf(at - (at % 20))}\n${at % 20 > 15 ? `blocked_by: [${idOf(at - 1)}]\n` : ''}`;
    const fields = `# ${idOf(at)}\ntitle: ${title}\nstatus: ${oneOf(['todo', 'in-progress', 'completed'])}\ntype: ${isEpic ? 'epic' : 'task'}\npriority: normal\ncreated_at: 2026-01-01T09:00:00Z\nupdated_at: 2026-01-02T09:00:00Z\n${links}`;
    write(
      `.beans/${idOf(at)}--${title.replaceAll(' ', '-')}.md`,
      `---\n${fields}---\n\n${words(110)}.\n\n${checklist(4)}\n`,
    );
  }
}
