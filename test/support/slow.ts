/**
 * Options of a test or group that `npm test` leaves to `npm run test:slow`: one at the limits of size, or one that
 * repeats a quick test under other settings.
 */
export const SLOW = { tags: ['slow'] };

export const slowIf = (isSlow: boolean) => (isSlow ? SLOW : {});
