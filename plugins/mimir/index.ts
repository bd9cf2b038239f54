import { definePlugin } from '../../src/api';
import { Client } from './client';
import { Connection, TheConnection } from './connection';
import { Mimir } from './contract';

export default definePlugin({
  activate(ctx) {
    const connection = new Connection(ctx);
    ctx.provide(TheConnection, connection);
    ctx.provide(Mimir, new Client(ctx, connection));
  },
});
