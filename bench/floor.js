// The least that any Node client must do: list the kinds from the cache, four at a time, and parse the replies.
// usage: node floor.js KUBECONFIG PATH...
import { readFileSync } from 'node:fs';
import { Agent, get } from 'node:https';
import { json } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';

const [kubeconfig, ...paths] = process.argv.slice(2);
const { clusters, users } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
const agent = new Agent({ keepAlive: true, maxSockets: 4, ca: Buffer.from(ca, 'base64') });
const headers = { authorization: `Bearer ${users[0].user.token}`, 'accept-encoding': 'gzip' };

async function countOf(path) {
  const reply = await new Promise((resolve, reject) =>
    get(`${server}${path}?resourceVersion=0`, { agent, headers }, resolve).on('error', reject),
  );
  const list = await json(reply.headers['content-encoding'] ? reply.pipe(createGunzip()) : reply);
  return list.items.length;
}

console.log(await Promise.all(paths.map(countOf)));
