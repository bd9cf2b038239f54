import { definePlugin } from '../../src/api';
import { Git } from './contract';
import { Repository, TheRepository } from './repository';

export default definePlugin({
  activate(ctx) {
    const repository = new Repository(ctx);
    ctx.provide(Git, repository);
    ctx.provide(TheRepository, repository);
  },
});
