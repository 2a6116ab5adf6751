import { OPENBAO_CONTAINER } from '../../facts/applications/openbao.js';
import type { Pod } from '../../resources/kinds/workloads.js';
import { nameOf } from '../../resources/object.js';
import { kubectl } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { query } from '../reads.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

const IS_NEW = 'this OpenBao is new and has never held secrets';
const WITHOUT_EXEC = "through that server's API on port 8200, from a VM or pod of yours";

const bao = ({ metadata }: Pod, ...words: string[]) =>
  kubectl`-n ${metadata.namespace} exec -it ${metadata.name} -c ${OPENBAO_CONTAINER} -- bao ${words}`;

export const showSeal = (pod: Pod): Step =>
  step(
    `See whether ${nameOf(pod)} is initialized and sealed.`,
    query(kubectl`-n ${pod.metadata.namespace} exec ${pod.metadata.name} -c ${OPENBAO_CONTAINER} -- bao status`, pod),
  );

export const initialize = (pod: Pod): Step =>
  step(
    `Have its owner initialize OpenBao in ${nameOf(pod)}. The command prints the unseal keys and the root token, once.`,
    byHand(bao(pod, 'operator', 'init'), pod),
    {
      onlyIf: IS_NEW,
      tenantsWay: {
        description: `Initialize OpenBao in ${nameOf(pod)} ${WITHOUT_EXEC}. It shows the unseal keys and the root token once.`,
        onlyIf: IS_NEW,
      },
    },
  );

export const unseal = (pod: Pod): Step =>
  step(
    `Have the holders of the keys unseal ${nameOf(pod)}. The command asks for one key: repeat it until Sealed reads false.`,
    byHand(bao(pod, 'operator', 'unseal'), pod),
    { tenantsWay: { description: `Have the holders of the keys unseal ${nameOf(pod)} ${WITHOUT_EXEC}.` } },
  );
