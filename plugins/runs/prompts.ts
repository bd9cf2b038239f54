// What a run's agent is told. The first prompt and the last answer are files beside the run's log.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { WorkbenchError, codeOf, decodeText, replaceFile, type Item } from '../../src/api';
import type { RunRecord } from '../run-records/contract';
import type { StartRequest } from './contract';
import type { Parts } from './parts';

const MAX_PROMPT_BYTES = 2 ** 20;

const IN_WORKTREE =
  'You work in a git worktree of your own. Leave your changes there, committed or not, and do not merge or push: a person reviews and merges them. A server that you start may use the ten ports from $VECTOR_PORT.';

type Stored = 'prompt' | 'answer';

export function storeText({ records }: Parts, id: string, name: Stored, text: string): void {
  replaceFile(join(records.folderOf(id), `${name}.md`), text);
}

export function storedText({ records }: Parts, id: string, name: Stored): Promise<string> {
  return readFile(join(records.folderOf(id), `${name}.md`)).then(decodeText, error =>
    codeOf(error) === 'ENOENT' ? '' : Promise.reject(error),
  );
}

export function checkSize(text: string): string {
  if (Buffer.byteLength(text) <= MAX_PROMPT_BYTES) return text;
  throw new WorkbenchError('too-large', 'The instruction is over 1 MiB. Split it into smaller ones.');
}

const joined = (paragraphs: readonly (string | false | undefined)[]): string =>
  paragraphs.filter(Boolean).join('\n\n');

/** A long-lived process has no watcher, and the lines of a task list may have moved since it read them. */
async function contentOf({ catalog, files }: Parts['ctx'], item: Item): Promise<string> {
  const now = item.endLine ? await catalog.parse(item.path, await files.read(item.path)) : [];
  const twins = now.filter(({ key }) => key === item.key);
  return catalog.content((twins.length === 1 && twins[0]) || item);
}

async function describeItem({ ctx, launcher }: Parts, item: Item, isInPlace: boolean): Promise<string> {
  // Lists hold steps such as "Run the tests", and a run that changes nothing is never merged.
  const ifUnchanged = item.endLine ? ' If it is done and needed no other change, tick its own box.' : '';
  const ending = isInPlace
    ? `When it is done, set its status with the tool item_status, or run \`vwb item status ${item.id} done\`.`
    : `Leave its status alone: the merge completes it.${ifUnchanged}`;
  const [content, related] = await Promise.all([
    contentOf(ctx, item),
    launcher.resolvePrompt({ prompt: { text: '#{related}' }, subject: item.key }),
  ]);
  return joined([
    item.role === 'task'
      ? `Work on the task ${item.id}, which is claimed for you. Its file is ${item.path}. Tick its checklist as you go. ${ending}`
      : `This work is about ${item.id}${item.path && `, in ${item.path}`}.`,
    `# ${item.title}`,
    content.trim(),
    related.unresolved.length === 0 && related.text,
  ]);
}

async function fillPrompt(
  { ctx, launcher }: Parts,
  id: string,
  request: StartRequest,
  item: Item | undefined,
): Promise<string> {
  const ofItem = item && { 'task-id': item.id, 'task-title': item.title, 'file-path': item.path };
  const variables = { ...ofItem, 'prompt-message': request.message ?? '', ...request.variables };
  const { text, unresolved } = await launcher.resolvePrompt({
    prompt: { id },
    variables,
    subject: item?.key,
  });
  const missing = unresolved.map(name => `#{${name}}`).join(', ');
  if (missing)
    ctx.ui.notify('warning', `The prompt has no value for ${missing}. The agent gets it as written.`);
  return text;
}

export async function firstPrompt(
  parts: Parts,
  request: StartRequest,
  item: Item | undefined,
): Promise<string> {
  const { instruction, prompt, message, here = false } = request;
  if (instruction !== undefined) return request.origin === undefined ? checkSize(instruction) : instruction;
  const filled = prompt === undefined ? '' : await fillPrompt(parts, prompt, request, item);
  const about = item && (await describeItem(parts, item, here));
  return checkSize(
    joined([filled, message && !filled.includes(message) && message, about, !here && IN_WORKTREE]),
  );
}

/** An agent without a conversation, or one that never finished a turn, is told everything again. */
export async function nextPrompt(
  parts: Parts,
  run: RunRecord,
  news: readonly (string | undefined)[],
): Promise<string> {
  if (run.conversation && run.hasAnswered) return joined(news);
  const answer = await storedText(parts, run.id, 'answer');
  return joined([
    await storedText(parts, run.id, 'prompt'),
    Boolean(run.turns) &&
      '---\n\nYou have worked on this before, in this folder, and your changes are still there.',
    answer && `You ended with:\n\n${answer.slice(-4000)}`,
    ...news,
  ]);
}
