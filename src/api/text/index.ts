export * from './boxes';
export * from './conflict';
export * from './frontmatter';
export * from './html';
export * from './json';
export * from './lines';
export * from './links';
export * from './suggest';
export { substitute } from './variables';
export {
  parseYaml,
  parseYamlStream,
  isRecord,
  type YamlDocument,
  type YamlOptions,
  type YamlPath,
} from './yaml';
export * from './yaml-edit';
