import { args, joined, kubectl, pipeline } from '../../support/shell.js';
import type { Command } from '../../support/shell.js';
import { byHand } from '../changes.js';
import { step } from '../step.js';
import type { Step } from '../step.js';

const ADMIN_CONF = 'go-template={{index .data "admin.conf" | base64decode}}';
const TO_PRIVATE_FILE = 'umask 077; cat > "$0"';

/** The doctor cannot see into a tenant's cluster. These lead a person there, and keep the credential off the screen. */
export function lookInside(namespace: string | undefined, cluster: string, what: string, words: Command): Step[] {
  const file = `${namespace}-${cluster}.kubeconfig`;
  const inside = `Kubernetes cluster ${namespace}/${cluster}`;
  return [
    step(
      `Save the admin kubeconfig of ${inside} to a file that only you can read. Delete the file when you are done.`,
      byHand(
        pipeline(
          kubectl`-n ${namespace} get secret ${cluster}-admin-kubeconfig -o ${ADMIN_CONF}`,
          args`sh -c ${TO_PRIVATE_FILE} ${file}`,
        ),
      ),
    ),
    step(`${what} inside ${inside}.`, byHand(joined(args`kubectl --kubeconfig ${file}`, words))),
  ];
}
