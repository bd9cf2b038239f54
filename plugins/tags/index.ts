import { definePlugin, type Item } from '../../src/api';
import { Tags } from './contract';
import { TagSet, TagSetToken, groupByTag, withAllTags } from './tag-set';

type Row = { tag: string; count: number } | Pick<Item, 'id' | 'kind' | 'title' | 'path'>;

export default definePlugin<{ extra: string[] }>({
  activate({ actions, catalog, markdown, provide, settings }) {
    const tagSet = new TagSet(settings.extra, markdown);
    provide(Tags, tagSet);
    provide(TagSetToken, tagSet);
    actions.handle<{ tags: string[] }, Row[]>('tag.list', {
      async run({ tags }) {
        const items = await catalog.list();
        return tags.length > 0
          ? withAllTags(items, tags).map(({ id, kind, title, path }) => ({ id, kind, title, path }))
          : groupByTag(items).map(([tag, tagged]) => ({ tag, count: tagged.length }));
      },
      format: (rows, { table }) =>
        table(
          rows.map(row => ('tag' in row ? [row.tag, String(row.count)] : [row.id, row.kind, row.title])),
        ) || 'None.',
    });
  },
});
