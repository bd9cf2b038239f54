const PLACEHOLDER = /#\{([a-z][a-z0-9]*(?:-[a-z0-9]+)*)\}/g;

/** @internal Replaces each `#{kebab-name}` with what `replace` returns, in one pass. */
export function replacePlaceholders(
  text: string,
  replace: (name: string, placeholder: string) => string,
): string {
  return text.replace(PLACEHOLDER, (placeholder, name: string) => replace(name, placeholder));
}

/** Fills in `#{kebab-name}` placeholders. Inserted values are not scanned again, and unknown names stay as written. */
export function substitute(
  text: string,
  variables: Readonly<Record<string, string>>,
): { text: string; unresolved: string[] } {
  const unresolved = new Set<string>();
  const result = replacePlaceholders(text, (name, placeholder) => {
    if (Object.hasOwn(variables, name)) return variables[name] ?? '';
    unresolved.add(name);
    return placeholder;
  });
  return { text: result, unresolved: [...unresolved] };
}
