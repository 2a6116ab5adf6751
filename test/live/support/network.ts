import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import type { Socket } from 'node:net';
import { join } from 'node:path';

const KUBELET_PORT = '10250';

/** By `NAMESPACE/POD/CONTAINER[.previous]` for a log, and by `IP:PORT/PATH` for a pod's page. Null never answers. */
export type Pages = Record<string, string | null>;

const pagesFile = (folder: string) => join(folder, 'pages.json');

/** Sets all that the kubelets and pods of the server in that folder answer with. */
export function servePages(folder: string, pages: Pages): void {
  // A run that is waiting may ask at any moment.
  writeFileSync(`${pagesFile(folder)}.new`, JSON.stringify(pages));
  renameSync(`${pagesFile(folder)}.new`, pagesFile(folder));
}

/**
 * An API server dials the addresses in Node, Pod and Service objects. This takes all those connections on a Unix
 * socket and answers them itself, so that no test reaches beyond this machine. Only loopback is passed through.
 */
export async function startNetwork(folder: string) {
  servePages(folder, {});
  const answer = (response: ServerResponse, key: string, cut = (page: string): string | Buffer => page) => {
    const page = JSON.parse(readFileSync(pagesFile(folder), 'utf8'))[key];
    if (page !== null) response.writeHead(page === undefined ? 404 : 200).end(cut(page ?? 'not served'));
  };
  const asKubelet = ({ url }: IncomingMessage, response: ServerResponse) => {
    const { pathname, searchParams } = new URL(url, 'https://kubelet');
    const { previous, tailLines = Infinity, limitBytes = Infinity } = Object.fromEntries(searchParams);
    const key = pathname.replace('/containerLogs/', '') + (previous === 'true' ? '.previous' : '');
    answer(response, key, (log) =>
      Buffer.from(log.split(/^/m).slice(-tailLines).join('')).subarray(0, Number(limitBytes)),
    );
  };
  const dialled = new WeakMap<Socket, string>();
  const pods = createServer(({ socket, url }, response) => answer(response, dialled.get(socket) + url.split('?')[0]));
  const sockets = new Set<Socket>();
  const proxy = createServer().on('connect', ({ url }, socket: Socket) => {
    const [, host, port] = /^(.*):(\d+)$/.exec(url);
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    if (host === '127.0.0.1' || host === 'localhost') {
      socket.pipe(connect(Number(port), '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
    } else if (port === KUBELET_PORT) {
      // The server does not verify a kubelet's certificate, so its own will do.
      const [key, cert] = ['key', 'crt'].map((end) => readFileSync(join(folder, 'certs', `apiserver.${end}`)));
      createSecureServer({ key, cert }, asKubelet).emit('connection', socket);
    } else {
      dialled.set(socket, url);
      pods.emit('connection', socket);
    }
  });
  const udsName = join(folder, 'network.sock');
  await new Promise<void>((resolve) => proxy.listen(udsName, resolve));
  const selector = join(folder, 'egress.json');
  writeFileSync(
    selector,
    JSON.stringify({
      apiVersion: 'apiserver.k8s.io/v1beta1',
      kind: 'EgressSelectorConfiguration',
      egressSelections: [
        { name: 'cluster', connection: { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName } } } },
      ],
    }),
  );
  const stop = () => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  };
  return { flag: `--egress-selector-config-file=${selector}`, stop };
}
