import type { Page } from 'playwright-core';
import { expect } from 'vitest';

export const UPRIGHT = { width: 390, height: 844 };
export const SIDEWAYS = { width: 844, height: 390 };
export const SMALL_SIDEWAYS = { width: 667, height: 375 };
const SMALL_UPRIGHT = { width: 320, height: 568 };
const DESKTOP = { width: 1280, height: 800 };

export const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** No card covers another or the middle of the window, and each holds its text and is whole inside the window. */
export async function expectClear(page, selectors: string[]) {
  const { width, height } = page.viewportSize();
  const boxes = {
    middle: { x: 0.4 * width, y: 0.4 * height, width: width / 5, height: height / 5 },
  };
  for (const selector of selectors) {
    const box = await page.locator(selector).boundingBox();
    expect(await page.$eval(selector, (card) => card.scrollWidth - card.clientWidth)).toBe(0);
    expect(
      Math.min(box.x, box.y, width - box.x - box.width, height - box.y - box.height),
      selector,
    ).toBeGreaterThanOrEqual(0);
    for (const [name, other] of Object.entries(boxes))
      expect(overlap(box, other), `${selector} over ${name}`).toBe(false);
    boxes[selector] = box;
  }
}

/** At each size of screen, the five links are on one line, whole inside their card. */
export async function expectLinksFit(page: Page) {
  for (const size of [SMALL_UPRIGHT, SMALL_SIDEWAYS, SIDEWAYS, DESKTOP, UPRIGHT]) {
    await page.setViewportSize(size);
    const { card, links } = await page.$eval('nav', (nav) => ({
      card: nav.closest('.card')!.getBoundingClientRect(),
      links: [...nav.children].map((link) => link.getBoundingClientRect()),
    }));
    const screen = JSON.stringify(size);
    expect(
      links.map(({ top }) => top),
      screen,
    ).toEqual(Array(5).fill(links[0].top));
    expect(links[0].left, screen).toBeGreaterThan(Math.max(0, card.left));
    expect(links[4].right, screen).toBeLessThan(Math.min(size.width, card.right));
  }
}

/** Each number of the details is on its label's line, and much nearer to it than to the next label. */
export async function expectNumbersBesideLabels(page: Page) {
  const boxesOf = (selector: string) =>
    page.$$eval(selector, (nodes) =>
      nodes.map((node) => {
        const text = new Range();
        text.selectNodeContents(node);
        return text.getBoundingClientRect();
      }),
    );
  const labels = await boxesOf('#details dt');
  const numbers = await boxesOf('#details dd');
  expect(numbers.length).toBeGreaterThan(0);
  numbers.forEach((number, row) => {
    expect(number.top).toBe(labels[row].top);
    const next = labels.at(row + 1);
    const toNext = next?.top === number.top ? next.left - number.right : Infinity;
    expect(number.left - labels[row].right).toBeLessThan(toNext / 2);
  });
}
