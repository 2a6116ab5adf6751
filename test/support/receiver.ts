import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const SECRET_PATH = '/hooks/s3cr3t';

/** An HTTP server on loopback that records requests. Set `answer` to change its replies. */
export async function receiver() {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    self.requests.push({ method, url, headers, body });
    const status = await self.answer(response);
    if (status < 300) self.accepted.push(headers['content-type'] === 'application/json' ? JSON.parse(body) : body);
    response.writeHead(status).end(`Reply for ${url}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const self = {
    server,
    url: `http://127.0.0.1:${server.address().port}${SECRET_PATH}`,
    requests: [],
    accepted: [],
    answer: (() => 200) as (response) => number | Promise<number>,
  };
  return self;
}
