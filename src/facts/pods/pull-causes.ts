// The first match decides: a full disk and a refused token both end in words that a later row knows too.
export const CAUSES = [
  ['name', /InvalidImageName|invalid reference format/, 'its name is invalid'],
  ['policy', /ErrImageNeverPull/, 'it is not on the node, and its pull policy is Never'],
  ['disk', /no space left on device/, "the node's disk is full"],
  ['dns', /no such host|server misbehaving|lookup \S+( on \S+)?: /, 'the node cannot resolve the name of REGISTRY'],
  ['tls', /x509: |tls: |HTTP response to HTTPS client/, 'the node cannot make a trusted TLS connection to REGISTRY'],
  ['rate', /toomanyrequests|Too Many Requests|pull QPS exceeded/i, 'too many pulls were asked of REGISTRY'],
  ['access', /Unauthorized|Forbidden|access denied|denied: |authoriz|no basic auth/i, 'REGISTRY denies access'],
  ['platform', /no match for platform/, "it was not built for the node's architecture"],
  ['absent', /not found|NotFound|manifest unknown|name unknown/, 'that name or tag does not exist in REGISTRY'],
  [
    'network',
    /i\/o timeout|connection re(fused|set)|no route to host|unreachable|handshake timeout/,
    'the node cannot reach REGISTRY',
  ],
  ['outage', /\b50\d [A-Z]/, 'REGISTRY answers with a server error'],
] as const;

export interface PullFailure {
  readonly image: string;
  readonly registry: string;
  /** Undefined once the events have expired, on a kubelet that does not repeat the cause. */
  readonly cause?: (typeof CAUSES)[number][0];
}
