import { lathe, pack } from '../scene/geometry.js';
import { FAR } from './sculptures.js';

const BANDS = 5;
/** Far enough out that the hull's flat faces clear the unit ball. */
const HULL_RADIUS = 1 / Math.cos(Math.PI / (2 * BANDS)) ** 2;

const profile = Array.from({ length: BANDS + 1 }, (_, ring) => {
  const angle = (Math.PI * ring) / BANDS;
  return [HULL_RADIUS * Math.sin(angle), -HULL_RADIUS * Math.cos(angle)];
});

/**
 * A coarse hull, in which the fragment shader finds a perfect unit ball. It is one mesh with one
 * LOD, because a view orders the instances within each draw.
 */
export const ORB = pack([{ lods: [lathe('glazing', 2 * BANDS, profile)], distances: [FAR] }]);
