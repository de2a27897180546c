import type { Suite } from '../harness.js';
import { batchCase } from './batch.js';
import { disposalCase } from './disposal.js';
import { manyMeshCases } from './many-meshes.js';
import { pickingCases } from './picking.js';
import { wholeFrameCases } from './whole-frame.js';

export const threeSuite: Suite = {
  counts: [200_000],
  cases: [...wholeFrameCases, ...manyMeshCases, batchCase, disposalCase, ...pickingCases],
};
