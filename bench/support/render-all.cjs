// The baseline of a site: plain markdown-it over every Markdown file below a folder. It writes nothing.
const { readFileSync, readdirSync } = process.getBuiltinModule('node:fs');
const { join } = process.getBuiltinModule('node:path');
const markdownIt = process.getBuiltinModule('node:module').createRequire(__filename)('markdown-it');

const [folder] = process.argv.slice(2);
const md = markdownIt();
const files = readdirSync(folder, { recursive: true }).filter(name => name.endsWith('.md'));
for (const name of files) md.render(readFileSync(join(folder, name), 'utf8'));
console.log(files.length);
