export * from './library';
export * from './plugin';
