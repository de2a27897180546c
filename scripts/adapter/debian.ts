import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { cacheDirectory, run, say } from './install-tools.js';

interface UnpackOptions {
  readonly packages: readonly string[];
  /** Also unpacks the packages they depend on that this machine lacks. */
  readonly withDependencies?: boolean;
  readonly remedy: string;
}

/** Whether this machine can run programs from Debian's archive as they are. */
export function isDebian(): boolean {
  const release = '/etc/os-release';
  return existsSync(release) && /^ID="?debian"?$/m.test(readFileSync(release, 'utf8'));
}

/** Unpacks packages into a temporary folder in the cache, from which `keep` moves what it wants. */
export function unpackDebian(
  { packages, withDependencies, remedy }: UnpackOptions,
  keep: (root: string) => void,
): void {
  say('This happens once, needs no root and installs nothing on the system.');
  mkdirSync(cacheDirectory(), { recursive: true });
  const work = mkdtempSync(join(cacheDirectory(), 'download-'));
  try {
    // Package lists of our own: the system's may be empty or stale, and only root can update them.
    mkdirSync(join(work, 'lists/partial'), { recursive: true });
    const config = [
      `Dir::State::Lists "${work}/lists";`,
      `Dir::Cache "${work}";`,
      `Dir::Cache::Archives "${work}";`,
      'Debug::NoLocking "true";',
      '#clear APT::Update::Post-Invoke;',
      '#clear APT::Update::Post-Invoke-Success;',
    ];
    writeFileSync(join(work, 'apt.conf'), config.join('\n') + '\n');
    const download = withDependencies
      ? ['install', '--download-only', '--reinstall', '--no-install-recommends', '--yes']
      : ['download'];
    run('apt-get', ['-c', 'apt.conf', 'update'], work, remedy);
    run('apt-get', ['-c', 'apt.conf', ...download, ...packages], work, remedy);

    // The C library has to match the system's dynamic loader, so an update of it is left out.
    const archives = readdirSync(work).filter((name) => /^(?!libc6_).*\.deb$/.test(name));
    for (const archive of archives) run('dpkg-deb', ['--extract', archive, 'root'], work, remedy);
    keep(join(work, 'root'));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
