import type { Suite } from '../harness.js';
import { cullAgainstOthers, setUpAgainstBvh } from './cull.js';
import { liveAgainstPrepared } from './live.js';
import { nearestAtTenTimes, searchAgainstBruteForce } from './search.js';

export const queriesSuite: Suite = {
  counts: [1_000_000],
  cases: [
    { title: 'Set-up', run: setUpAgainstBvh },
    { title: 'Cull of still boxes', run: cullAgainstOthers },
    { title: 'Nearest box', run: (bench) => searchAgainstBruteForce(bench, 'points') },
    { title: 'First box on a ray', run: (bench) => searchAgainstBruteForce(bench, 'rays') },
    { title: 'Nearest among ten times the boxes', run: nearestAtTenTimes },
    { title: "A culler's live set", run: liveAgainstPrepared },
  ],
};
