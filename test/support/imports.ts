import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const SPECIFIER =
  /(?:^(?:import|export)\b[^;'"]*?\bfrom\s*|^import\s*|\bimport\(\s*)['"]([^'"]+)['"]|^\/\/ #include +(\S+)/gm;

/** The TypeScript and WGSL files under a folder, as paths from the repository root. */
export function sourceFiles(directory: string) {
  if (!existsSync(directory)) return [];
  return readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .map((path) => `${directory}/${path.replaceAll('\\', '/')}`)
    .filter((path) => /\.(ts|wgsl)$/.test(path) && !/\/(dist|node_modules)\//.test(path));
}

/** What a file imports, types and includes too: package names, or paths from the root. */
export function importsOf(file: string, text = readFileSync(file, 'utf8')) {
  return Array.from(text.matchAll(SPECIFIER), ([, imported, included]) => {
    const isRelative = included !== undefined || imported.startsWith('.');
    const specifier = imported ?? included;
    const target = isRelative ? posix.join(posix.dirname(file), specifier) : specifier;
    return { file, target, isRelative };
  });
}
