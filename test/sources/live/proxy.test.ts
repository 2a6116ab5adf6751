import { describe, expect, it } from 'vitest';
import { proxyFor } from '../../../src/sources/live/proxy.js';

const hostFor = (server: string, env: object, cluster = {}) =>
  proxyFor({ server: new URL(server), env, cluster })?.host;

describe('the proxy', () => {
  it("is the kubeconfig's, else that of the server's scheme", () => {
    const env = { https_proxy: 'secure:1', HTTP_PROXY: 'http://plain:2', ALL_PROXY: 'http://all:3' };
    expect(hostFor('https://api.invalid', env)).toBe('secure:1');
    expect(hostFor('http://api.invalid', env)).toBe('plain:2');
    expect(hostFor('https://api.invalid', { ...env, NO_PROXY: '*' }, { 'proxy-url': 'socks5://own:4' })).toBe('own:4');
    expect(hostFor('https://api.invalid', { ALL_PROXY: env.ALL_PROXY })).toBeUndefined();
  });

  it.each([
    ['127.0.0.1', '', true],
    ['localhost', '', true],
    ['api.corp.invalid', '*', true],
    ['api.corp.invalid', 'other, CORP.invalid', true],
    ['api.corp.invalid', '.corp.invalid', true],
    ['api.corp.invalid', '*.corp.invalid', true],
    ['corp.invalid', '.corp.invalid', false],
    ['notcorp.invalid', 'corp.invalid', false],
    ['corp.invalid', 'corp.invalid:6443', true],
    ['corp.invalid', 'corp.invalid:443', false],
    ['192.0.2.7', '192.0.2.0/24', true],
    ['192.0.2.7', '192.0.2.128/25,2.7,192.0.2.0/99', false],
    ['[2001:db8::7]', '2001:db8::/32', true],
    ['[2001:db8::7]', '2001:db8::7', true],
  ])('for %s with NO_PROXY=%s is skipped: %s', (host, NO_PROXY, skipped) => {
    expect(hostFor(`https://${host}:6443`, { HTTPS_PROXY: 'proxy:1', NO_PROXY })).toBe(skipped ? undefined : 'proxy:1');
  });

  it('is refused without its password being shown', () => {
    expect(() => hostFor('https://api.invalid', { HTTPS_PROXY: 'ftp://me:s3cr3t@proxy' })).toThrow(
      /^(?!.*s3cr3t).*not an http/,
    );
  });
});
