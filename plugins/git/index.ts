import { definePlugin } from '../../src/api';
import { Git } from './contract';
import { Repository, RepositoryToken } from './repository';

export default definePlugin({
  activate(ctx) {
    const repository = new Repository(ctx);
    ctx.provide(Git, repository);
    ctx.provide(RepositoryToken, repository);
  },
});
