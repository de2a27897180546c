// Each level costs memory, and a draw for an instanced mesh, so only those that pay are kept.

const MAX_LEVELS = 8;
/** A level has at most this share of the indices of the one before it. */
const MAX_SHARE = 0.9;

export interface Sized {
  readonly indexCount: number;
  readonly error: number;
}

/** What dropping a level costs: the triangles that it saves, over the distances at which it serves, in octaves of each. */
function worth(levels: readonly Sized[], at: number): number {
  const { indexCount, error } = levels[at];
  // The last serves until the geometry is a dot, whose error is a diameter.
  const nextError = levels[at + 1]?.error ?? 1;
  return Math.log2(levels[at - 1].indexCount / indexCount) * Math.log2(nextError / error);
}

/** Keeps the first, and as many of the rest as have no more indices together than it has. Errors are in diameters. */
export function chooseLevels<Level extends Sized>([finest, ...rest]: readonly Level[]): Level[] {
  const levels = [finest];
  for (const level of rest) {
    if (level.indexCount === 0 || level.indexCount > MAX_SHARE * levels.at(-1)!.indexCount)
      continue;
    while (levels.at(-1)!.error >= level.error) levels.pop();
    levels.push(level);
  }
  for (;;) {
    const coarser = levels.slice(1);
    const isTooLarge =
      coarser.reduce((sum, { indexCount }) => sum + indexCount, 0) > finest.indexCount;
    if (!isTooLarge && levels.length <= MAX_LEVELS) return levels;
    const worths = coarser.map(
      ({ indexCount }, at) => worth(levels, at + 1) / (isTooLarge ? indexCount : 1),
    );
    levels.splice(1 + worths.indexOf(Math.min(...worths)), 1);
  }
}
