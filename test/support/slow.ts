/**
 * Options of a test or group that `npm test` leaves to `npm run test:slow`: one at the limits of size, a long
 * rare case, or a repeat of a quick test under other settings.
 */
export const SLOW = { tags: ['slow'] };

export const slowIf = (isSlow: boolean) => (isSlow ? SLOW : {});
