import { spawnSync } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };

const { name, version, peerDependencies, peerDependenciesMeta } = manifest;

/** Has npm install packages that are only their manifests, with no network. */
async function install(manifests: { name: string; version: string }[]) {
  const project = await mkdtemp(join(tmpdir(), 'webgpu-cull-install-'));
  onTestFinished(() => rm(project, { recursive: true }));
  for (const [index, one] of manifests.entries()) {
    await mkdir(join(project, `${index}`));
    await writeFile(join(project, `${index}/package.json`), JSON.stringify(one));
  }
  await writeFile(join(project, 'package.json'), '{}');
  const npm = (command: string) =>
    spawnSync(`npm ${command} --offline --cache cache`, {
      cwd: project,
      shell: true,
      encoding: 'utf8',
    });
  // npm holds a tarball to its peers' ranges, but not a folder.
  const { stdout } = npm(`pack ${manifests.map((_, index) => `./${index}`).join(' ')}`);
  const tarballs = stdout.trim().split(/\s+/);
  expect(tarballs).toHaveLength(manifests.length);
  return npm(
    `install --no-audit --no-legacy-peer-deps ${tarballs.map((file) => `./${file}`).join(' ')}`,
  );
}

/** Offline, npm may only warn of a conflict that it would refuse. */
const CLEAN = { status: 0, stderr: expect.not.stringContaining('ERESOLVE') };
const own = { name, version, peerDependencies, peerDependenciesMeta };
const peersAt = (at: string) =>
  Object.keys(peerDependencies).map((peer) => ({ name: peer, version: at }));

test.each(['0.0.1', '999.0.0-beta.1'])('npm installs it beside peers of version %s', async (at) => {
  expect(await install([own, ...peersAt(at)])).toMatchObject(CLEAN);
});

test('npm installs it with no peer', async () => {
  expect(await install([own])).toMatchObject(CLEAN);
});

test('the same install finds a conflict for a peer with a range', async () => {
  const ranged = { ...own, peerDependencies: { three: '>=0.187.0' } };
  expect((await install([ranged, ...peersAt('0.0.1')])).stderr).toContain('ERESOLVE');
});
