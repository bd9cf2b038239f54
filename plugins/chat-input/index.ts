import { definePlugin } from '../../src/api';
import { bestMatches, listProjectFiles } from './project-files';

const MAX_SUGGESTIONS = 10;

export default definePlugin({
  activate({ actions, events, files }) {
    let listing: Promise<string[]> | undefined;
    events.files$.subscribe(() => (listing = undefined));
    actions.handle<{ query: string }, string[]>('chat-input.files', {
      run: async ({ query }) =>
        bestMatches(await (listing ??= listProjectFiles(files)), query, MAX_SUGGESTIONS),
    });
  },
});
