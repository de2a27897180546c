/** Chromium calls itself AppleWebKit too, and has stayed at version 537.36. */
const WEBKIT_AGENT = /AppleWebKit\/(?!537\.36)|iPhone|iPad|iPod/;

/** Whether this is Safari, a web view of Apple's, or any browser on iOS or iPadOS. */
export function isWebKit(): boolean {
  if (typeof navigator === 'undefined') return false;
  // An app can replace a web view's user agent, but not the other two. A worker has no vendor.
  const { userAgent, platform, vendor }: Partial<Navigator> = navigator;
  return WEBKIT_AGENT.test(`${userAgent} ${platform}`) || vendor === 'Apple Computer, Inc.';
}
