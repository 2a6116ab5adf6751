const ERROR = new RegExp(
  [
    /^(?:kubectl(?:\.exe)? : )?(?:[Ee]rror(?: from server)?(?: \(\w+\))?:|Unable to connect|The connection to )/,
    // kubectl never ran, or did not live to its end.
    /^(?:-?(?:ba|z|da)?sh|ssh|sudo|panic|fatal error|client_loop|Unexpected error when reading [^:]*): /,
    /^(?:Killed|Terminated|Segmentation fault)\b|^F\d{4} \d\d:|^Connection to \S+ closed by /,
  ]
    .map(({ source }) => source)
    .join('|'),
);
// The last three are how PowerShell passes a program's stderr on.
const REMARK =
  /^(?:[Ww]arning:|WARNING:|[IWE]\d{4} \d\d:|No resources found|Cluster info dumped|kubectl(?:\.exe)? : |At line:\d|\+ (?:kubectl|~))/;
// Common over ssh and sudo, and the command runs even so.
const HARMLESS = /^\S+: (?:warning: |unable to resolve host )/;
const POWERSHELL_TRACE = /^ +\+ (?:CategoryInfo|FullyQualifiedErrorId) /;

/** With `2>&1`, such a line can stand anywhere, even inside an object. */
export function stderrIn(line: string): 'error' | 'remark' | undefined {
  if (line.startsWith(' ')) return POWERSHELL_TRACE.test(line) ? 'remark' : undefined;
  if (ERROR.test(line)) return HARMLESS.test(line) ? 'remark' : 'error';
  return REMARK.test(line) ? 'remark' : undefined;
}

export type Failure =
  /** An answer: the object that was asked for by name does not exist. */
  | { readonly is: 'not-found' }
  /** kubectl then prints nothing, not even the other kinds of `get a,b`. */
  | { readonly is: 'unknown-type'; readonly type: string }
  | { readonly is: 'forbidden'; readonly plural: string; readonly group: string }
  | { readonly is: 'other' };

export function failureIn(error: string): Failure {
  const [, plural, group = ''] = /cannot (?:list|get) resource "([^"]+)" in API group "([^"]*)"/.exec(error) ?? [];
  if (plural) return { is: 'forbidden', plural, group };
  const type = /doesn't have a resource type "([^"]+)"/.exec(error)?.[1];
  if (type) return { is: 'unknown-type', type };
  return { is: /\(NotFound\): \S+ "[^"]+" not found/.test(error) ? 'not-found' : 'other' };
}
