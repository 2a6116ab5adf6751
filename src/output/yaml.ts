import { dump } from 'js-yaml';

export const renderYaml = (data: object): string => dump(data, { lineWidth: -1, noRefs: true, skipInvalid: true });
