import { expect, test } from 'vitest';
import { segment, vec3, type Vec3 } from '../../src/math/index.js';
import { createRandom, type Random } from '../support/random.js';
import { expectClose, randomVec3, v } from './helpers.js';

/** On a small grid, points and parallel, collinear and crossing segments are all common. */
const gridPoint = (random: Random) => v(random.index(3), random.index(3), random.index(2));

/** Distance is convex, so a point is the nearest when no step toward an end shortens it. */
function expectNearest(nearest: Vec3, ends: Vec3[], target: Vec3) {
  for (const end of ends) {
    expect(vec3.dot(vec3.sub(end, nearest), vec3.sub(target, nearest))).toBeLessThan(1e-9);
  }
}

test.each([
  ['general', randomVec3],
  ['degenerate', gridPoint],
])('no points of %s segments are closer than the closest, seed 1', (_, pick) => {
  const random = createRandom(1);
  for (let i = 0; i < 1000; i++) {
    const [a, b, c, d] = Array.from({ length: 4 }, () => pick(random));
    const { point1, fraction1, point2, fraction2 } = segment.closestBetween(a, b, c, d);
    expect([fraction1, fraction2].every((t) => t >= 0 && t <= 1)).toBe(true);
    expectClose([point1, point2], [vec3.lerp(a, b, fraction1), vec3.lerp(c, d, fraction2)]);
    expectNearest(point1, [a, b], point2);
    expectNearest(point2, [c, d], point1);
    expectNearest(segment.closestPoint(a, b, c), [a, b], c);
  }
});

test.each([
  ['general', randomVec3],
  ['degenerate', gridPoint],
])('the gap between %s lines is perpendicular to both, seed 2', (_, pick) => {
  const random = createRandom(2);
  for (let i = 0; i < 500; i++) {
    const [p, u, q, w] = Array.from({ length: 4 }, () => pick(random));
    const { point1, fraction1, point2, fraction2 } = segment.closestBetweenLines(p, u, q, w);
    expectClose(point1, vec3.addScaled(p, u, fraction1));
    expectClose(point2, vec3.addScaled(q, w, fraction2));
    const gap = vec3.sub(point2, point1);
    expectClose([vec3.dot(gap, u), vec3.dot(gap, w)], [0, 0]);
  }
});
