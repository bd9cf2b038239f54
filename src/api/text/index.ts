export * from './conflict';
export * from './frontmatter';
export * from './html';
export * from './json';
export * from './lines';
export * from './suggest';
export { substitute } from './variables';
export { parseYaml, isRecord, type YamlDocument, type YamlOptions, type YamlPath } from './yaml';
export * from './yaml-edit';
