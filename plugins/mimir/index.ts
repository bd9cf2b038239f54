import { definePlugin } from '../../src/api';
import { Client } from './client';
import { Connection, ConnectionToken } from './connection';
import { Mimir } from './contract';

export default definePlugin({
  activate(ctx) {
    const connection = new Connection(ctx);
    ctx.provide(ConnectionToken, connection);
    ctx.provide(Mimir, new Client(ctx, connection));
  },
});
