import { WorkbenchError, parseYaml, type ActionInfo, type Ui } from '../../api';

interface Property {
  type?: string | string[];
  title?: string;
  description?: string;
  enum?: unknown[];
  default?: unknown;
}

async function askFor(ui: Ui, title: string, property: Property): Promise<unknown> {
  const types = [property.type ?? 'string'].flat();
  const options = property.enum ?? (types[0] === 'boolean' ? [true, false] : undefined);
  if (options)
    return ui.pick(
      title,
      options.map(value => ({ label: String(value), value })),
    );
  const hint =
    types[0] === 'array' ? ' (separated by commas)' : types[0] === 'object' ? ' (key: value, …)' : '';
  const text = await ui.input(
    title + hint,
    typeof property.default === 'object' ? undefined : property.default?.toString(),
  );
  if (text === undefined || types.includes('string')) return text;
  const [open, close] = types[0] === 'array' ? '[]' : types[0] === 'object' ? '{}' : '  ';
  return (
    parseYaml(`${open}${text}${close}`, { scalars: types[0] === 'array' ? 'text' : 'lossless' }).value ?? null
  );
}

/** Asks for each required property that `given` lacks. With `offerOptional`, then lets the user add the others. */
export async function askInput(
  ui: Ui,
  action: ActionInfo,
  given: Record<string, unknown>,
  offerOptional: boolean,
): Promise<Record<string, unknown>> {
  const properties = (action.input?.properties ?? {}) as Record<string, Property>;
  const input = { ...given };
  const ask = async (name: string): Promise<void> => {
    const property = properties[name] ?? {};
    input[name] = await askFor(
      ui,
      `${action.title}: ${property.title ?? property.description ?? name}`,
      property,
    );
    if (input[name] === undefined) throw new WorkbenchError('cancelled', 'Cancelled.');
  };
  for (const name of (action.input?.required ?? []) as string[])
    if (input[name] === undefined) await ask(name);
  for (
    let unset;
    offerOptional && (unset = Object.keys(properties).filter(name => input[name] === undefined)).length > 0;
  ) {
    const choices = unset.map(name => ({
      label: `Set ${name}…`,
      description: properties[name]?.description,
      value: name,
    }));
    const name = await ui.pick(action.title, [
      { label: 'Run', description: undefined, value: '' },
      ...choices,
    ]);
    if (name === undefined) throw new WorkbenchError('cancelled', 'Cancelled.');
    if (name === '') break;
    await ask(name);
  }
  return input;
}
