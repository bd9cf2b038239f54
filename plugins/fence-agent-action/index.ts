import { definePlugin } from '../../src/api';
import { AgentButtons } from '../agent-launcher/contract';

export default definePlugin({
  activate(ctx) {
    ctx.blocks.register(
      ctx
        .use(AgentButtons)
        .renderer('vector-agent-action', () => ({ look: 'link', action: 'vector-action' })),
    );
  },
});
