/** Node's own `import()`. The build keeps this module apart, because elsewhere it turns imports into `require`. */
export function nativeImport(url: string): Promise<unknown> {
  return import(/* @vite-ignore */ url);
}
