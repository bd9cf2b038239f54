import { token } from '../../src/api';

/** Lists the dashboards. Each is a page at its path. */
export const Dashboards = token<() => Promise<{ path: string; label: string }[]>>('dashboards');
