export interface TaskSettings {
  store: 'files' | 'beans-cli';
  cliPath: string;
  /** In seconds. */
  cliTimeout: number;
  staleDays: number;
}
