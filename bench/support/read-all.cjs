const { readFileSync, readdirSync } = process.getBuiltinModule('node:fs');

function read(folder) {
  let length = 0;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) length += read(path);
    else if (path.endsWith('.md')) length += readFileSync(path, 'utf8').length;
  }
  return length;
}

console.log(read(process.argv[2]));
