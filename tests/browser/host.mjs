/** Someone else's site: another origin, with a strict Content-Security-Policy. */

import { createServer } from "node:http";

/** What docs/embedding.md tells a host to allow. */
function policy(origin) {
  return `default-src 'self'; script-src 'self' ${origin} 'wasm-unsafe-eval'; connect-src 'self' ${origin}; frame-src ${origin}`;
}

const STYLES = `
  body { width: 600px; margin: 0 auto }
  body.dark { background: #111; color: #eee }
  .tall { height: 5000px }
  .branded { --xdslab-background: rgb(255, 250, 240) }
`;

/** `site` is where xdslab is served. `file` and `page` publish something and return its URL. */
export async function serveHost(site) {
  const files = new Map([["/host.css", { type: "text/css", body: STYLES }]]);
  const server = createServer((request, response) => {
    const found = files.get(request.url);
    response.writeHead(found ? 200 : 404, {
      "content-type": found?.type ?? "text/plain",
      "content-security-policy": policy(new URL(site.url).origin),
    });
    response.end(found?.body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

  const file = (name, body, type = "text/plain") => {
    files.set(`/${name}`, { type: `${type}; charset=utf-8`, body });
    return `http://localhost:${server.address().port}/${name}`;
  };
  const bare = (body) => {
    const head = `<title>Handbook</title><link rel="stylesheet" href="host.css">`;
    return file(`page-${files.size}.html`, `<!doctype html><html lang="en">${head}<body>${body}`, "text/html");
  };
  const page = (body) => bare(`<script type="module" src="${site.url}xdslab.js"></script>${body}`);
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  file("favicon.ico", "");
  return { file, bare, page, close };
}
