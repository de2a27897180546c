import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { isDebian } from '../adapter/debian.js';
import { cachedChromium } from './cached-chromium.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const USUAL_PLACES = [
  '/usr/bin/chromium',
  '/usr/bin/chromium-browser',
  '/opt/google/chrome/chrome',
  '/snap/bin/chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  ...[process.env.PROGRAMFILES, process.env['PROGRAMFILES(X86)'], process.env.LOCALAPPDATA].flatMap(
    (folder) => (folder ? join(folder, 'Google/Chrome/Application/chrome.exe') : []),
  ),
];

const REMEDY =
  'Install Chrome (https://www.google.com/chrome) or Chromium (`sudo apt install chromium` on ' +
  'Debian, `sudo snap install chromium` on Ubuntu, `sudo dnf install chromium` on Fedora), or ' +
  'set WEBGPU_CULL_CHROMIUM to the full path of its executable.';

/**
 * The executable of Chromium or Chrome. In order: the one named by WEBGPU_CULL_CHROMIUM, one on
 * PATH, one in a usual place, Debian's, which is unpacked into the cache on first use.
 */
export function findChromium(): string {
  const setting = process.env.WEBGPU_CULL_CHROMIUM;
  if (setting) {
    if (isExecutable(setting)) return resolve(setting);
    throw new Error(
      `WEBGPU_CULL_CHROMIUM is '${setting}', which is not an executable file; set it to the full path of Chromium or Chrome, or unset it`,
    );
  }

  const folders = process.env.PATH?.split(delimiter).filter(Boolean) ?? [];
  const onPath = folders.flatMap((folder) => NAMES.map((name) => resolve(folder, name)));
  const installed = [...onPath, ...USUAL_PLACES].find(isExecutable);
  if (installed) return installed;
  if (!isDebian()) throw new Error(`The browser tests found no Chromium or Chrome. ${REMEDY}`);
  return cachedChromium(REMEDY);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
