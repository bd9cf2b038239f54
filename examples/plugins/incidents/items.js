/** @type {import('vector-workbench/api').ItemParser} */
export default async function parse({ path, describe, outline }) {
  const { status = 'new', ...description } = await describe();
  const { headings } = await outline();
  const id = path.replace(/^.*\/|\.md$/g, '');
  const data = { hasCause: headings.some(({ text }) => text === 'Cause') };
  return { items: [{ ...description, id, status, role: 'task', data }] };
}
