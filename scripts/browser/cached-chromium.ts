import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unpackDebian } from '../adapter/debian.js';
import { cacheDirectory, run, say } from '../adapter/install-tools.js';

// A bare system has no font, and Chromium needs one.
const PACKAGES = ['chromium', 'chromium-common', 'fonts-dejavu-core'];

// Debian's own launcher has /usr/lib/chromium written into it.
const LAUNCHER = `#!/bin/sh
root=$(dirname "$0")
for folder in "$root"/lib/*-linux-* "$root"/usr/lib/*-linux-* "$root"/usr/lib/*-linux-*/pulseaudio; do
  LD_LIBRARY_PATH="$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export LD_LIBRARY_PATH FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`;

const FONT_CONFIG = `<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`;

/** The launcher of Debian's Chromium in the cache, which is downloaded if it is not there. */
export function cachedChromium(remedy: string): string {
  const destination = join(cacheDirectory(), 'chromium');
  const launcher = join(destination, 'launch');
  if (existsSync(launcher)) return launcher;

  say(
    `Getting Chromium: unpacking Debian's chromium, and the libraries it needs that this machine lacks, into ${destination} (up to 850 MB).`,
  );
  unpackDebian({ packages: PACKAGES, withDependencies: true, remedy }, (root) => {
    writeFileSync(join(root, 'launch'), LAUNCHER, { mode: 0o755 });
    writeFileSync(join(root, 'fonts.conf'), FONT_CONFIG);
    run(join(root, 'launch'), ['--version'], root, remedy);
    try {
      renameSync(root, destination);
    } catch (error) {
      // Test files run side by side, and another may have finished the same download first.
      if (!existsSync(launcher)) throw error;
    }
  });
  return launcher;
}
