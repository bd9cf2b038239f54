import { definePlugin } from '../../src/api';
import { Guidance, type AgentName, type GuidanceResult } from './contract';
import { GuidanceWriter } from './service';

function describe(verb: string, { changed, kept }: GuidanceResult): string {
  const done = changed.length > 0 ? `${verb} ${changed.join(', ')}.` : 'Nothing had to change.';
  return kept.length > 0 ? `${done} Left alone, since the text there is not ours: ${kept.join(', ')}.` : done;
}

export default definePlugin({
  activate(ctx) {
    const guidance = new GuidanceWriter(ctx);
    ctx.provide(Guidance, guidance);
    ctx.actions.handle<{ agent?: AgentName[] }, GuidanceResult>('guidance.install', {
      run: ({ agent }) => guidance.install(agent),
      format: result => describe('Wrote', result),
    });
    ctx.actions.handle<object, GuidanceResult>('guidance.remove', {
      run: () => guidance.remove(),
      format: result => describe('Removed our text from', result),
    });
  },
});
