// The licences of every package that is bundled into dist/.
import { readFileSync, readdirSync } from 'node:fs';
import { fromRoot, readJson, writeDist } from './paths.mjs';

function noticeOf(folder) {
  const { name, version, license, author } = readJson(`${folder}/package.json`);
  const files = readdirSync(fromRoot(folder)).filter(file =>
    /^(licen[cs]e|copying|notice)([-.](?!c?m?js$).*)?$/i.test(file),
  );
  const texts = files.map(file => readFileSync(fromRoot(folder, file), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} is bundled, and states no licence.`);
  const fallback = `Licensed under ${license}${author ? `, by ${author.name ?? author}` : ''}. The package holds no licence text.`;
  return `${name} ${version}${license ? ` (${license.type ?? license})` : ''}\n\n${texts.join('\n\n') || fallback}`;
}

/** `inputs` are the paths of all files that went into the bundles. */
export function writeNotices(inputs) {
  const folders = inputs.flatMap(
    path => /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(path)?.[1] ?? [],
  );
  const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();
  const rule = `\n\n${'-'.repeat(80)}\n\n`;
  writeDist(
    'THIRD-PARTY-NOTICES.txt',
    `Vector Workbench includes the following software.${rule}${notices.join(rule)}\n`,
  );
}
