import { linksIn, type Item, type PluginContext } from '../../src/api';
import { Citations, LINKS_TO_IT, nameOf, namesIn } from '../citations/contract';
import type { Gate } from './config';
import type { Need } from './requirements';
import type { Subject } from './subject';
import { TYPO_NEED } from './typos';

/** Whether a Markdown link is all that ties a thread to the item. */
async function isTiedByMarkdown({ catalog }: PluginContext, thread: Item, item: Item): Promise<boolean> {
  if (namesIn(thread.about?.branch ?? '').has(nameOf(item))) return false;
  const wikilinks = linksIn(thread.text ?? '').filter(({ syntax }) => syntax === 'wikilink');
  for (const { target } of [...wikilinks, ...thread.links.filter(({ tentative }) => tentative)])
    if ((await catalog.resolve(target, thread.path))?.path === item.path) return false;
  return true;
}

async function hasPlainThread(ctx: PluginContext, item: Item): Promise<boolean> {
  for (const { thread, why } of await ctx.use(Citations).openThreadsAbout(item))
    if (why !== LINKS_TO_IT || !(await isTiedByMarkdown(ctx, thread, item))) return true;
  return false;
}

/**
 * Whether an item that went past its gate fails validation. It is only a warning where that rests on a lenient reading,
 * such as of a phase, of `Completed`, of the box `[~]` or of a thread's Markdown link, since projects with those must
 * keep passing.
 */
export async function isPlainBreach(
  ctx: PluginContext,
  subject: Subject,
  gates: readonly Gate[],
  needs: readonly Need[],
): Promise<boolean> {
  const unmet = needs.filter(({ met, name }) => !met && name !== TYPO_NEED);
  if (unmet.length === 0) return false;
  const { frontmatter, boxes } = await ctx.markdown.outline(await ctx.files.read(subject.path));
  const writtenType = frontmatter?.fields.type || subject.type;
  const isNamed = gates.some(
    ({ kind, type, status }) =>
      [subject.kind, subject.role, subject.type].includes(kind) &&
      (type === undefined || type === writtenType) &&
      status === subject.claimed,
  );
  if (!isNamed) return false;
  for (const { name, threads } of unmet) {
    const isPlain =
      name === 'checklist'
        ? boxes.some(({ mark }) => mark === ' ')
        : !threads || (await hasPlainThread(ctx, subject));
    if (isPlain) return true;
  }
  return false;
}
