export const REDACTED = '[redacted]';

/** One to three plain words, or a name such as `CrashLoopBackOff`: what controllers write themselves. */
export const isOrdinary = (text: string): boolean =>
  /^(?:[A-Za-z][a-z]{0,13}(?: [a-z]{1,14}){0,2}|(?:[A-Z][a-z]{1,11}){2,4})$/.test(text);

/** How often letters meet digits, or a capital follows a small letter. */
export const turnsIn = (text: string): number =>
  text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;

/** Whether letters and digits mix as in a generated value, and not as in `worker12` or `v1beta1`. */
export const looksRandom = (run: string): boolean =>
  turnsIn(run) >= 2 && !isOrdinary(run) && !/^v\d+(alpha|beta)\d+$|^(\d+[hms]){2,3}$/.test(run);

/** As objects, hosts and uids are written. */
export const isName = (text: string): boolean => /^[a-z\d]+(?:[./-][a-z\d]+)+$/.test(text);
