// Generated LODs, and shadows that skip casters. Triangles are counted from the draws themselves.

import * as THREE from 'three/webgpu';
import { autoLods } from 'webgpu-cull/lods';
import { type Case, formatCount } from '../harness.js';
import { servePage } from './chromium.js';
import { DETAIL_SIZE, type DetailSample, sampleDetail } from './detail-sample.js';
import type { DrivenWindow } from './page/main.js';
import { Heartbeat } from './start-up-sample.js';
import { nodeLoop } from './start-up.js';
import { culledWay, stockWay } from './ways.js';
import { HOUSES, townWorld } from './worlds.js';

function tableOf(samples: readonly DetailSample[]): string {
  const rows = samples.map(({ name, triangles, wrongShare, readyMilliseconds }) => [
    name,
    formatCount(Math.round(triangles)),
    `${(samples[0].triangles / triangles).toFixed(1)}x`,
    `${(100 * wrongShare).toFixed(2)}%`,
    readyMilliseconds.toFixed(0),
  ]);
  const head = ['Method', 'Triangles', 'Fewer', 'Wrong pixels', 'Ready after, ms'];
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

const shadowCase: Case = {
  title: 'Node, detail: shadow casters',
  async run(bench) {
    const build = (): ReturnType<typeof townWorld> => townWorld(HOUSES, { hasShadow: true });
    const occluded = {
      ...culledWay(build),
      name: 'cullScene with occlusion',
      cull: { occlusion: true },
    };
    const samples = await sampleDetail(bench.device, [stockWay(build), culledWay(build), occluded]);
    bench.print('the town from inside, with one shadow map over all of it', tableOf(samples));
  },
};

const simplifyCase: Case = {
  title: 'Node, detail: simplifying',
  async run(bench) {
    const { attributes, index } = new THREE.TorusKnotGeometry(1, 0.3, 2500, 200);
    const geometry = {
      positions: attributes.position.array,
      normals: attributes.normal.array,
      attributes: [{ array: attributes.uv.array, size: 2 }],
      indices: index!.array,
    };
    await nodeLoop.collectGarbage();
    const heartbeat = new Heartbeat(nodeLoop);
    const start = performance.now();
    const { lods } = await autoLods().simplify(geometry);
    const seconds = (performance.now() - start) / 1000;
    heartbeat.stop();
    const counts = lods.map(({ parts }) => formatCount(parts[0].indexCount / 3)).join(', ');
    const times = `${seconds.toFixed(1)} s (target 10), with a longest task of ${heartbeat.longestGap.toFixed(1)} ms (target 8)`;
    bench.print('one geometry of 1M triangles', `LODs of ${counts} triangles, in ${times}.`);
  },
};

const hallCase: Case = {
  title: 'Chromium, detail: generated LODs',
  run: (bench) =>
    servePage((visit) =>
      visit(async (page, version) => {
        const samples = await page.evaluate(() => (globalThis as DrivenWindow).driver.detail());
        const detail = `a hall of machine parts from outside, ${DETAIL_SIZE}x${DETAIL_SIZE}, Chromium ${version}`;
        bench.print(detail, tableOf(samples));
      }),
    ),
};

export const detailCases: readonly Case[] = [shadowCase, simplifyCase, hallCase];
