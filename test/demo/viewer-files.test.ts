// What the viewer makes of a visitor's files.

import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { shareOf } from '../support/browser.js';
import { demoPages, demoSite } from '../support/demo-site.js';
import { eventually, Visit } from '../support/demo-visit.js';
import { CRATES, type Files, glbOf, gltfOf, MARKUP } from '../support/gltf-files.js';
import { SLOW } from '../support/slow.js';

const site = demoSite(demoPages('viewer.html'));

describe('the viewer', () => {
  const viewport = { width: 240, height: 180 };
  const visit = new Visit(site, 'viewer.html?blocks=1&occlusion=0', { viewport });
  const { draw, text, view } = visit;
  const requests: string[] = [];
  beforeAll(() => void visit.page.on('request', (request) => requests.push(request.url())));
  const green = async () => shareOf(await view(), (r, g, b) => g > 1.6 * r && g > 1.6 * b);

  function saved(files: Files) {
    const folder = mkdtempSync(join(tmpdir(), 'webgpu-cull-model-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const paths = Object.entries(files).map(([name, contents]) => {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, contents);
      return path;
    });
    return { folder, paths };
  }

  async function choose(files: Files, paths = saved(files).paths) {
    await visit.page.setInputFiles('#files', paths);
    await draw(1);
  }

  async function drop(paths: string[]) {
    const cdp = await visit.page.context().newCDPSession(visit.page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await cdp.send('Input.dispatchDragEvent', { type, x: 120, y: 90, data });
    await draw(1);
  }

  async function expectCrates(name: string) {
    expect(await text('#verdict')).toBe('');
    expect(await text('#model')).toBe(`${CRATES + 1} meshes: ${name}`);
    expect(await green()).toBeGreaterThan(0.05);
    expect(await text('#explain')).toBe('Why three.js still draws 1 mesh');
  }

  test('opens a dropped .glb, shows its progress, and keeps its names as text', async () => {
    await visit.page.evaluate(() => {
      globalThis.messages = new Set();
      const message = document.getElementById('message')!;
      const note = (records) =>
        records.forEach(({ addedNodes }) => messages.add(addedNodes[0]?.textContent));
      new MutationObserver(note).observe(message, { childList: true });
    });
    await drop(saved({ 'Crates.GLB': await glbOf() }).paths);
    await expectCrates('Crates.GLB');
    expect(await visit.page.evaluate('[...messages].join()')).toMatch(
      /Reading Crates.*Decoding Crates.*Merging 82 meshes/,
    );
    expect(await visit.page.textContent('#left')).toBe(
      `1 mesh, “${MARKUP}”. three.js draws it by itself, because it is transparent, and so drawn in order. ` +
        'Remedy: use alphaTest or alphaHash where they would do.',
    );
    await visit.onScene((mouse) => mouse.click(124, 88));
    await eventually(() => visit.page.textContent('#part')).toMatch(/^Crate \d+, in <img src=x/);
    expect(await visit.page.locator('img').count()).toBe(0);
  });

  test('opens Draco with KTX2 in a .glb, and meshopt with KTX2 in a dropped folder', async () => {
    await choose({ 'draco.glb': await glbOf({ compression: 'draco', ktx2: true }) });
    await expectCrates('draco.glb');
    const files = await gltfOf({ compression: 'meshopt', ktx2: true });
    const others = { '.DS_Store': 'x', '__MACOSX/._crates.gltf': 'x', 'old/grün.ktx2': 'x' };
    await drop([saved({ ...files, ...others }).folder]);
    await expectCrates('crates.gltf');
  });

  test('opens a .gltf as Windows saves it, whose files come one by one', async () => {
    const files = await gltfOf({}, (json) => {
      json.buffers[0].uri = 'CRATE%20DATA.bin';
      json.images[0].uri = 'C:\\100% mine\\textures\\gru\u0308n.png';
    });
    await choose({ 'windows.gltf': `\ufeff\r\n${files['crates.gltf'] as string}` });
    expect(await text('#verdict')).toContain('It needs “CRATE%20DATA.bin”');
    await choose({ 'crate data.bin': files['crate data.bin'] });
    expect(await text('#verdict')).toContain('It is shown without “C:');
    expect(await green()).toBe(0);
    expect(visit.takeErrors().join()).toContain("Couldn't load texture");
    await choose({ 'grün.png': files['textures/grün.png'] });
    await expectCrates('windows.gltf');
  });

  test('measures a mesh whose stated bounds are not numbers', async () => {
    await choose(await gltfOf());
    const clean = await green();
    await choose(await gltfOf({}, (json) => json.accessors[0].max.fill(null)));
    await expectCrates('crates.gltf');
    expect(await green()).toBeCloseTo(clean, 2);
  });

  const edited = (edit) => () => gltfOf({}, edit);
  const BROKEN: [string, () => Files | Promise<Files>, string | RegExp][] = [
    ['an empty file', () => ({ 'a.glb': '' }), 'It is empty'],
    ['another format', () => ({ 'a.fbx': 'x' }), 'no .glb or .gltf file in “a.fbx”. Export'],
    ['an archive', () => ({ 'a.zip': 'PK' }), 'Unpack it first'],
    ['two models', () => ({ 'a.glb': 'x', 'b.gltf': 'x' }), 'several models: “a.glb”, “b.gltf”'],
    ['a renamed file', () => ({ 'a.glb': 'solid cube' }), 'neither binary glTF nor JSON'],
    ['UTF-16', () => ({ 'a.gltf': Buffer.from('{}', 'utf16le') }), 'JSON in UTF-8'],
    ['a web page', () => ({ 'a.glb': '\n<!DOCTYPE html>' }), 'web page'],
    ['a pointer', () => ({ 'a.glb': 'version https://git-lfs.github.com/spec/v1' }), 'Git LFS'],
    ['half a .glb', async () => ({ 'a.glb': (await glbOf()).slice(0, 4000) }), 'cut short'],
    ['half its JSON', () => ({ 'a.gltf': '{"asset": {"vers' }), 'Its JSON is broken'],
    ['glTF 1.0', () => ({ 'a.gltf': '{"asset": {"version": "1.0"}}' }), 'versions >=2.0'],
    ['no scene', () => ({ 'a.gltf': '{"asset": {"version": "2.0"}}' }), 'nothing to draw'],
    [
      'half a buffer',
      async () => ({ ...(await gltfOf()), 'crate data.bin': 'short' }),
      '“crate data.bin” has been cut short',
    ],
    [
      'a buffer on another server',
      edited((json) => (json.buffers[0].uri = `${site.url}secret.bin`)),
      /It needs “http.*secret\.bin”/,
    ],
    [
      'an unknown extension',
      edited((json) => (json.extensionsUsed = json.extensionsRequired = ['ACME_voxels'])),
      'needs “ACME_voxels”',
    ],
    [
      'a misspelt alphaMode',
      edited((json) => (json.materials[1].alphaMode = 'blend')),
      'the alphaMode “blend”',
    ],
    ['a ring of nodes', edited((json) => (json.nodes[1].children = [0])), 'its own ancestor'],
    [
      'a huge array',
      edited((json) => (json.accessors[0].count = 2e9)),
      'too large: one of its arrays',
    ],
    [
      'too many meshes',
      edited((json) => (json.nodes = Array(100_001).fill({ mesh: 0 }))),
      '100,001 meshes, and the limit is 100,000',
    ],
    [
      'too many morph targets',
      edited((json) => (json.meshes[0].primitives[0].targets = Array(257).fill({ POSITION: 0 }))),
      '257 morph targets in one mesh, and the limit is 256',
    ],
    [
      'a joint outside the scene',
      edited((json) => {
        json.skins = [{ joints: [json.nodes.push({}) - 1] }];
        json.nodes[1].skin = 0;
        Object.assign(json.meshes[0].primitives[0].attributes, { JOINTS_0: 0, WEIGHTS_0: 0 });
      }),
      'joints of “Crate 0” are not in its scene',
    ],
    ['a lost accessor', edited((json) => json.accessors.pop()), 'not valid glTF 2.0'],
    [
      'broken Draco data',
      async () => {
        const files = await gltfOf({ compression: 'draco' });
        (files['crate data.bin'] as Uint8Array).fill(7);
        return files;
      },
      /not valid glTF 2.0: .*(geometry|Decoding)/,
    ],
  ];

  test.each(BROKEN)('names the cause of %s, and keeps its model', async (_, make, message) => {
    const before = await text('#model');
    await choose(await make());
    // Draco's decoder also complains in the console.
    expect(visit.takeErrors().filter((line) => !line.includes('DRACO'))).toEqual([]);
    expect(await text('#verdict')).toMatch(message);
    expect(await visit.page.getAttribute('#verdict', 'data-result')).toBe('fail');
    expect([await text('#model'), await visit.page.isVisible('#notice')]).toEqual([before, false]);
  });

  test('refuses a file of gigabytes without reading it', async () => {
    const { paths } = saved({ 'city.glb': '' });
    truncateSync(paths[0], 3 * 2 ** 30);
    await choose({}, paths);
    expect(await text('#verdict')).toContain(
      'too large: it has 3,072 MB, and the limit is 1,024 MB',
    );
  });

  test(
    'draws the loops of a second scene, and names them in spite of their extras',
    SLOW,
    async () => {
      const files = await gltfOf({}, (json) => {
        json.scenes.unshift({});
        json.meshes[0].primitives[0].mode = 2;
        for (const node of json.nodes) node.extras = { name: { en: 'Thing' } };
      });
      await choose(files);
      expect([await text('#verdict'), await text('#model')]).toEqual([
        '',
        '82 meshes: crates.gltf',
      ]);
      expect(await green()).toBeGreaterThan(0.02);
      await visit.onScene((mouse) => mouse.click(124, 88));
      await eventually(() => visit.page.textContent('#part')).toMatch(/^Crate_?\d+, in /);
    },
  );

  test('says so when the GPU refuses a frame, and draws again after a failure', SLOW, async () => {
    const failOnce = (fault: string) =>
      visit.page.evaluate(`{
        const { prototype } = GPURenderPassEncoder;
        const real = prototype.drawIndexed;
        prototype.drawIndexed = function () {
          prototype.drawIndexed = real;
          ${fault};
        };
      }`);
    await choose({ 'crates.glb': await glbOf() });
    await failOnce('real.call(this, 1e9)');
    await visit.afterFrames(() => text('#verdict')).toMatch(/^This GPU could not draw it: ./);
    await failOnce('throw new Error("no luck")');
    void draw(1).catch(() => {});
    await eventually(() => text('#message')).toContain('no luck');
    await choose({ 'many.glb': await glbOf({ instances: 4 }) });
    await draw(1);
    const large = await green();
    await choose({ 'crates.glb': await glbOf() });
    await expectCrates('crates.glb');
    expect(await green()).not.toBe(large);
    visit.takeErrors();
  });

  test('says which textures are broken', SLOW, async () => {
    await choose({ ...(await gltfOf()), 'textures/grün.png': 'no image' });
    expect(await text('#verdict')).toContain('without 1 of its textures');
    expect(visit.takeErrors().join()).toContain("Couldn't load texture");
  });

  test('names and marks one instance', SLOW, async () => {
    await choose({ 'many.glb': await glbOf({ instances: 400 }) });
    await visit.onScene((mouse) => mouse.click(124, 88));
    await eventually(() => visit.page.textContent('#part')).toMatch(/^Instance \d+ of <img/);
    await draw(1);
    const marked = shareOf(await view(), (r, g, b) => r > g && b > g && r > 0.9 * b);
    expect(marked).toSatisfy((share) => share > 0 && share < 0.005);
  });

  test('has asked its server only for its own files', () => {
    const fetched = requests.filter((url) => !/^(blob|data):/.test(url));
    expect(fetched.length).toBeGreaterThan(0);
    expect(fetched.filter((url) => !url.startsWith(`${site.url}assets/`))).toEqual([]);
  });
});
