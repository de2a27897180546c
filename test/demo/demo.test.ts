import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { changedShare, colorCount, screenshot, shareOf } from '../support/browser.js';
import { demoPages, demoSite } from '../support/demo-site.js';
import { eventually, SETTINGS, Visit } from '../support/demo-visit.js';
import { SLOW, slowIf } from '../support/slow.js';

// A small still scene: frames are quick, and pixels and counts change only when a test acts.
const START = {
  scene: 'city',
  count: '2000',
  culling: 'gpu',
  occlusion: '0',
  lod: '0',
  color: 'lit',
  inset: '0',
  controls: 'orbit',
  traffic: '0',
  freeze: '0',
  fov: '55',
  far: '900',
};
const VIEWPORT = { width: 320, height: 240 };
const LABELS = { scene: 'City', count: '2,000', culling: 'GPU', color: 'Lit', controls: 'Orbit' };

const site = demoSite(demoPages('city.html'));

/** A sky alone has some dozens of colours, and a blank canvas has one. */
const expectScene = (image) => expect(colorCount(image)).toBeGreaterThan(150);

for (const { name, options, samples, ratio } of SETTINGS)
  describe(`with the settings for ${name}`, slowIf(samples > 1), () => {
    const path = `city.html?${new URLSearchParams(START).toString()}`;
    const visit = new Visit(site, path, { viewport: VIEWPORT, ...options });
    const { afterFrames, canvasSize, change, drag, drawn, inUrl, press } = visit;
    const { setControl, settle, text, total, view } = visit;
    const verdict = (name) => visit.page.getAttribute('#verdict', `data-${name}`);

    async function expectVerified() {
      await press('[data-setting="verify"] button');
      await afterFrames(() => verdict('result')).not.toBeNull();
      expect(await verdict('result'), await text('#verdict')).toBe('pass');
    }

    // Puts back the camera, and each setting that a test changed.
    beforeEach(async () => {
      const current = await inUrl();
      for (const [setting, value] of Object.entries(START)) {
        if (current[setting] === value) continue;
        const isFlag = value === '0' || value === '1';
        await setControl(setting, LABELS[setting] ?? (isFlag ? value === '1' : Number(value)));
      }
      // A frame lets go of the frozen camera.
      if (current.freeze === '1') await visit.draw(1);
      await press('#reset');
      // Occlusion is off, so one frame settles the view.
      await visit.draw(1);
    });

    test(`draws ${samples} samples at a pixel ratio of ${ratio}`, async () => {
      expect(await canvasSize()).toEqual([320 * ratio, 240 * ratio]);
      expect(await visit.page.evaluate('mostSamples')).toBe(samples);
    });

    test('draws the same picture with GPU culling, CPU culling, occlusion and no culling', async () => {
      await change('culling', 'None');
      expect([await drawn(), await total()]).toEqual([2000, 2000]);
      const everything = await view();
      expectScene(everything);
      const expectSamePicture = async () => {
        expect(changedShare(await view(), everything)).toBeLessThan(0.002);
        await expectVerified();
      };

      await change('culling', 'CPU');
      await eventually(drawn).toBeLessThan(2000);
      const byCpu = await drawn();
      await expectSamePicture();

      await change('culling', 'GPU');
      const byGpu = await drawn();
      // The GPU's safety margin may keep a box that all but touches the frustum.
      expect(Math.abs(byGpu - byCpu)).toBeLessThan(5);
      await expectSamePicture();

      await change('occlusion', true);
      await eventually(drawn).toBeLessThan(byGpu);
      await expectSamePicture();
    });

    test('culls for the frozen camera while the view moves, and shows it in the inset', async () => {
      const atStart = await drawn();
      await change('freeze', true);
      const frozen = await view();
      await drag(150);
      expect(changedShare(await view(), frozen)).toBeGreaterThan(0.1);
      expect(await drawn()).toBe(atStart);

      await change('inset', true);
      expectScene(await screenshot(visit.page, '#inset'));
    });

    test('gives each colour mode its own picture and legend', SLOW, async () => {
      await change('occlusion', true);
      const pictures = [await view()];
      const legends = { Class: 'Intersecting', LOD: 'Finest', Phase: 'Late', Distance: 'point' };
      for (const [mode, word] of Object.entries(legends)) {
        await change('color', mode);
        expect(await text('#legend')).toContain(word);
        const picture = await view();
        for (const other of pictures) {
          expect(changedShare(picture, other), mode).toBeGreaterThan(0.02);
        }
        pictures.push(picture);
      }
    });

    test(
      'changes the picture with LOD and traffic, and the counts with the lens',
      SLOW,
      async () => {
        await change('color', 'LOD');
        const finest = await view();
        await change('lod', true);
        const still = await view();
        expect(changedShare(still, finest)).toBeGreaterThan(0.001);
        await change('traffic', true);
        await afterFrames(async () => changedShare(await view(), still)).toBeGreaterThan(0);
        await expectVerified();
        await setControl('traffic', false);

        for (const [setting, value] of Object.entries({ fov: 25, far: 150 })) {
          const before = await drawn();
          await change(setting, value);
          await eventually(drawn).toBeLessThan(before);
        }
      },
    );

    test('follows the size of the window', SLOW, async () => {
      await change('occlusion', true);
      onTestFinished(() => visit.page.setViewportSize(VIEWPORT));
      const wide = await drawn();
      await expectVerified();
      await visit.page.setViewportSize({ width: 240, height: 360 });
      await afterFrames(canvasSize).toEqual([240 * ratio, 360 * ratio]);
      await settle();
      expect(await drawn()).not.toBe(wide);
      expect(await verdict('old')).not.toBeNull();
      expectScene(await view());
      await expectVerified();
    });

    test(
      'rebuilds the same view after device loss, and offers another try while there is no device',
      SLOW,
      async () => {
        await drag(20);
        const before = await view();
        await visit.loseAndRetry();
        await settle();
        expect(changedShare(await view(), before)).toBe(0);
        await expectVerified();
      },
    );

    test('keeps the colour of occlusion out of the colours of distance', SLOW, async () => {
      const purple = async () =>
        shareOf(await view(), (r, g, b) => r > 60 && r > 1.4 * g && b > 1.25 * g);
      await setControl('color', 'Distance');
      await change('freeze', true);
      expect(await purple()).toBe(0);
      await change('occlusion', true);
      expect(await purple()).toBeGreaterThan(0.001);
    });

    test('lists only the colours that can occur', async () => {
      const legend = () => visit.page.locator('#legend li').allTextContents();
      await setControl('color', 'LOD');
      expect(await legend()).toEqual(['Finest, as LOD is off']);
      await setControl('color', 'Phase');
      await setControl('occlusion', true);
      await setControl('inset', true);
      expect((await legend()).join()).toMatch(/^Early.*,Late.*,Outside.*,Hidden/);
      await setControl('culling', 'None');
      expect(await legend()).toEqual(['One phase, with no occlusion']);
      await setControl('culling', 'GPU');
    });

    test('marks a verdict as old after a move, and drops it after a change', async () => {
      await expectVerified();
      await settle();
      expect(await verdict('old')).toBeNull();
      await drag(20);
      expect(await text('#verdict')).toMatch(/^For an earlier frame. Pass/);
      await setControl('fov', 50);
      expect(await text('#verdict')).toBe('');
    });

    test('gives a verdict that fits the counts, straight after a change of count', async () => {
      await setControl('occlusion', true);
      await setControl('count', '1,000');
      await expectVerified();
      await visit.draw(1);
      const [, hidden] = /Hidden by occlusion\s+(\d+)/.exec(await text('#details'))!;
      expect(Number(hidden)).toBeGreaterThan(0);
      expect(await text('#verdict')).toContain(`The ${hidden} not drawn`);
      expect(await verdict('old')).toBeNull();
    });

    test('keeps a pass clear while the traffic moves', async () => {
      await setControl('traffic', true);
      await expectVerified();
      await settle();
      expect(await text('#verdict')).toMatch(/^Pass.*traffic/);
      expect(await verdict('old')).toBeNull();
    });

    test('reads a typed number that has a comma', async () => {
      await visit.page.$eval('[data-setting="far"] input', (input: HTMLInputElement) => {
        input.value = '2,500';
        for (const type of ['input', 'blur']) input.dispatchEvent(new Event(type));
      });
      expect((await inUrl()).far).toBe('2500');
    });

    test('drops a check that is under way when the count changes', SLOW, async () => {
      const seen = await visit.page.evaluate(async () => {
        const [line, select, button] = [
          '#verdict',
          '[data-setting=count] select',
          '[data-setting=verify] button',
        ].map((selector) => document.querySelector<HTMLSelectElement>(selector)!);
        const texts: string[] = [];
        new MutationObserver(() => {
          texts.push(line.textContent);
          if (!line.textContent.includes('%') || select.selectedIndex === 0) return;
          select.selectedIndex = 0;
          select.dispatchEvent(new Event('change'));
        }).observe(line, { childList: true });
        // With a clock this fast, even a small scene takes several slices to check.
        let now = performance.now();
        performance.now = () => (now += 50);
        button.click();
        while (document.getElementById('total')!.dataset.value !== '1000')
          await globalThis.drawFrames(1);
        Reflect.deleteProperty(performance, 'now');
        return texts;
      });
      expect(seen.join()).not.toContain('Pass');
      expect(await text('#verdict')).toBe('');
    });

    test('moves with D, which does not pick "Distance", while a dropdown has the focus', async () => {
      const { keyboard } = visit.page;
      await press('.lil-root > .lil-title');
      onTestFinished(() => press('.lil-root > .lil-title'));
      // The panel opens a frame later, and nothing in it takes the focus until then.
      await eventually(async () => {
        await visit.page.focus('[data-setting="color"] select');
        return visit.page.evaluate('document.activeElement.tagName');
      }).toBe('SELECT');
      await eventually(async () => (await inUrl()).camera).toBeUndefined();
      await keyboard.press('d', { delay: 50 });
      await eventually(async () => (await inUrl()).camera).toBeDefined();
      expect((await inUrl()).color).toBe('lit');
      await keyboard.press('ArrowDown');
      await eventually(async () => (await inUrl()).color).toBe('class');
    });

    test('puts the point on the tower, or the place in the overview, that is clicked', async () => {
      // Only what is at the point is this pale: further off, the colours have little red.
      const TOWER = { x: 308, y: 97 };
      const redness = async () => {
        const { data, width } = await view();
        const at = 4 * ratio * (TOWER.y * width + TOWER.x - 6);
        return data[at] / data[at + 1];
      };
      await change('color', 'Distance');
      expect(await redness()).toBeLessThan(0.7);
      await visit.onScene((mouse) => mouse.click(TOWER.x, TOWER.y));
      expect(Number((await inUrl()).pointY)).toBeGreaterThan(30);
      expect(await redness()).toBeGreaterThan(0.9);

      await change('inset', true);
      const points = [];
      for (const share of [0.4, 0.6]) {
        await visit.page.$eval(
          '#inset',
          (inset, across) => {
            const { x, y, width, height } = inset.getBoundingClientRect();
            const clientX = x + across * width;
            const clientY = y + height / 2;
            inset.dispatchEvent(new MouseEvent('click', { clientX, clientY }));
          },
          share,
        );
        points.push(await inUrl());
        await visit.draw(1);
        const inset = (await visit.page.locator('#inset').boundingBox())!;
        const mark = (await visit.page.locator('#inset-mark').boundingBox())!;
        const across = mark.x + mark.width / 2 - (inset.x + share * inset.width);
        const down = mark.y + mark.height / 2 - (inset.y + inset.height / 2);
        expect(Math.hypot(across, down)).toBeLessThan(2);
      }
      // The overview is about 1,500 m wide, and its middle is about 400 m ahead.
      const [left, right] = points.map(({ pointX }) => Number(pointX));
      expect(right - left).toSatisfy((gap) => gap > 250 && gap < 400);
      for (const { pointZ } of points) expect(Math.abs(Number(pointZ) + 250)).toBeLessThan(150);
      await setControl('color', 'Lit');
      await visit.draw(1);
      expect(await visit.page.isVisible('#inset-mark')).toBe(false);
    });

    test('marks the ground where it is clicked', SLOW, async () => {
      const ROAD = { x: 196, y: 215 };
      const red = async () => {
        const { data, width } = await view();
        return data[4 * ratio * (ROAD.y * width + ROAD.x - 6)];
      };
      await change('color', 'Distance');
      expect(await red()).toBeLessThan(120);
      await visit.onScene((mouse) => mouse.click(ROAD.x, ROAD.y));
      expect(await red()).toBeGreaterThan(200);
    });

    test('keeps the city in sight from far out, and has a way back', async () => {
      const before = await view();
      const atStart = await drawn();
      expect(await visit.page.isVisible('#reset')).toBe(false);
      await visit.scrollOut();
      expect(await drawn()).toBeGreaterThan(atStart);
      expectScene(await view());
      expect(await visit.page.isVisible('#reset')).toBe(true);
      await press('#reset');
      await visit.draw(1);
      expect(changedShare(await view(), before)).toBe(0);
    });

    test('leaves the frozen camera in place, however often Reset is pressed', async () => {
      await drag(60);
      const frozen = await view();
      await change('freeze', true);
      expect(await visit.page.isVisible('#reset')).toBe(false);
      await drag(60);
      expect(await visit.page.isVisible('#reset')).toBe(true);
      await press('#reset');
      await press('#reset');
      await setControl('freeze', false);
      await visit.draw(1);
      expect(changedShare(await view(), frozen)).toBe(0);
    });

    async function climb() {
      await visit.page.evaluate(() => {
        // Each event then stands for half a second of holding the key.
        let now = performance.now();
        performance.now = () => (now += 500);
        const key = { code: 'KeyE', shiftKey: true };
        for (let count = 0; count < 30; count++) dispatchEvent(new KeyboardEvent('keydown', key));
        dispatchEvent(new KeyboardEvent('keyup', key));
        Reflect.deleteProperty(performance, 'now');
      });
      await eventually(async () => (await inUrl()).camera).toMatch(/^4_300_150_/);
      await visit.draw(1);
    }

    test('keeps the city in sight after a long climb', async () => {
      await climb();
      expectScene(await view());
      expect(await drawn()).toBeGreaterThan(300);
    });

    test('opens its own link after a long climb', SLOW, async () => {
      await climb();
      const fromAbove = await view();
      await visit.page.reload();
      await visit.page.waitForSelector('body[data-state="running"]');
      expect(await text('#verdict')).toBe('');
      // Only the cars, which start again, may differ.
      expect(changedShare(await view(), fromAbove)).toBeLessThan(0.01);
    });

    test('moves the camera by mouse and keyboard, and the counts follow', SLOW, async () => {
      const before = await view();
      const atStart = await drawn();
      await drag(150);
      await eventually(drawn).not.toBe(atStart);
      expect(changedShare(await view(), before)).toBeGreaterThan(0.2);

      await change('controls', 'Fly');
      const afterOrbit = await drawn();
      await drag(150);
      await eventually(drawn).not.toBe(afterOrbit);

      const afterLook = await drawn();
      await visit.page.keyboard.down('w');
      await afterFrames(drawn).not.toBe(afterLook);
      await visit.page.keyboard.up('w');
      await expectVerified();
    });

    test(
      'restores another scene, its count and both frozen cameras from the URL',
      SLOW,
      async () => {
        const city = await view();
        await setControl('scene', 'Field');
        await change('count', '1,000');
        await eventually(total).toBe(1000);
        const field = await view();
        expectScene(field);
        expect(changedShare(field, city)).toBeGreaterThan(0.2);

        await drag(100);
        await change('freeze', true);
        await drag(60);
        await eventually(async () => (await inUrl()).observer).toBeDefined();
        const frozen = await view();
        const inField = await drawn();
        await visit.page.reload();
        await settle();
        await eventually(drawn).toBe(inField);
        // A link holds seven digits, which can move one of four samples.
        expect(changedShare(await view(), frozen)).toBeLessThanOrEqual(samples === 1 ? 0 : 1e-5);
      },
    );
  });
