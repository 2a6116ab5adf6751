import type { Service } from '../../resources/kinds/network.js';
import { annotationOf } from '../../resources/object.js';

export const METALLB_NAMESPACE = 'cozy-metallb';

export const settingOf = (service: Service, name: string): string | undefined =>
  annotationOf(service, `metallb.io/${name}`) ?? annotationOf(service, `metallb.universe.tf/${name}`);
