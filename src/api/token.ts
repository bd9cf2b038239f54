/** The id of a service, carrying its type. It is the providing plugin's id, optionally followed by `.name`. */
export type Token<Service> = string & { readonly service?: Service };

export function token<Service>(id: string): Token<Service> {
  return id;
}
