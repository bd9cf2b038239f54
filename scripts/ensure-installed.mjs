// Installs the dependencies when they are missing or the lock file has changed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const packagesIn = file => JSON.parse(readFileSync(new URL(file, root), 'utf8')).packages;

function isCurrent() {
  if (!existsSync(new URL('node_modules/.package-lock.json', root))) return false;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  );
}

if (!isCurrent()) {
  console.log('Installing dependencies...');
  const options = { cwd: fileURLToPath(root), stdio: 'inherit', shell: true };
  process.exit(spawnSync('npm ci --include=dev --ignore-scripts --loglevel=error', options).status ?? 1);
}
