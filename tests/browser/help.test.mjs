/** The editor's completion and hover text. `‸` marks the cursor. */

import assert from "node:assert/strict";
import { encode, scenario, yaml } from "./links.mjs";
import { paste, settled, texts, xdslab } from "./site.mjs";
import { host, inChromium, routedBy, scenarioOf, visit } from "./suite.mjs";

const head = (kind, group = "networking.istio.io") => `apiVersion: ${group}/v1\nkind: ${kind}\nmetadata: {name: it}\nspec:\n`;
const ROUTES = head("VirtualService");
const RULE = head("DestinationRule");
const ACCESS = head("AuthorizationPolicy", "security.istio.io");
const HTTP_ROUTE = head("HTTPRoute", "gateway.networking.k8s.io");
const CLUSTER = `apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: reviews}
spec:
  host: reviews.default.svc.cluster.local
  subsets:
  - name: stable
    labels: {version: v1}
  - {name: canary, labels: {version: v2}}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: shop}
spec: {host: shop, subsets: [{name: other}]}
---
apiVersion: v1
kind: Service
metadata: {name: ratings, namespace: books}
spec: {ports: [{name: http, port: 9080}]}
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: edge, namespace: infra}
spec:
  servers: [{port: {number: 80, name: http, protocol: HTTP}, hosts: ["*"]}]
`;

const offered = (page) => texts(page, ".cm-completionLabel");
const written = async (page) => (await scenarioOf(page)).files[0].text;

async function start(page) {
  const files = [{ name: "shop.yaml", text: yaml("first") }, { name: "cluster.yaml", text: CLUSTER }];
  await visit(page, `#${encode(scenario("first", { files }))}`);
  await Promise.all([page.waitForResponse(/schema\.json$/).then((it) => it.finished()), page.locator(".cm-content").focus()]);
}

async function place(page, marked) {
  await paste(page, marked.replace("‸", ""));
  for (let left = marked.split("‸")[1].length; left > 0; left--) await page.keyboard.press("ArrowLeft");
}

async function ask(page) {
  await page.keyboard.press("Control+Space");
  await page.locator(".cm-completionLabel").first().waitFor();
}

/** CodeMirror ignores keys for a moment after its list opens. */
async function choose(page, label) {
  const option = page.locator(".cm-completionLabel").getByText(label, { exact: true });
  await option.waitFor();
  await page.waitForTimeout(100);
  const chosen = page.locator("li[aria-selected] .cm-completionLabel").getByText(label, { exact: true });
  for (let left = 40; left > 0 && !(await chosen.count()); left--) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
}

const OFFERS = [
  [`${ROUTES}  http:\n  - retries:\n      attempts: 2\n      retry‸`, ["retryIgnorePreviousHosts", "retryOn", "retryRemoteLocalities"]],
  [`${ROUTES}  http:\n  - route:\n    - destination: {host: reviews, ‸}`, ["port", "subset"]],
  [`${ROUTES}  http: [{match: [{headers: {a: {‸`, ["exact", "prefix", "regex"]],
  [`${ROUTES}  http:\n  - match: [{uri: {exact\n    rewrite:\n      ‸`, ["authority", "uri", "uriRegexRewrite"]],
  [`Why: no idea.\n\n\`\`\`yaml\n${ACCESS}  action: ‸\n\`\`\`\nThanks`, ["ALLOW", "AUDIT", "CUSTOM", "DENY"]],
  [`kubectl apply -f - <<EOF\n${RULE}  trafficPolicy:\n    tls:\n      mode: ISTIO‸\nEOF`, ["ISTIO_MUTUAL"]],
  [`${HTTP_ROUTE}  rules:\n  - matches:\n    - path:\n        type: ‸`, ["Exact", "PathPrefix", "RegularExpression"]],
  [`${head("Gateway", "gateway.networking.k8s.io")}  gatewayC‸`, ["gatewayClassName"]],
  [`${RULE}  trafficPolicy:\n    outlier‸`.replace(/^/gm, "> "), ["outlierDetection"]],
  ["- match:\n  - uri:\n      pre‸", ["prefix"]],
  [`${ROUTES}  http:\n  - route:\n    - destination:\n        subset: ‸\n        host: reviews`, ["canary", "stable"]],
  [`${ROUTES}  hosts:\n  - rati‸`, ["ratings.books.svc.cluster.local"]],
  [`${ROUTES}  gateways: [‸]`, ["infra/edge", "mesh"]],
];

inChromium("fields, values and names are offered wherever the YAML stands", async (page) => {
  await start(page);
  for (const [marked, wanted] of OFFERS) {
    await place(page, marked);
    await ask(page);
    assert.deepEqual((await offered(page)).sort(), wanted, marked);
    await page.keyboard.press("Escape");
  }
});

inChromium("Enter and Tab accept only what was chosen", async (page) => {
  await start(page);
  await place(page, `${ROUTES}  http:\n  - name: a\n    ‸`);
  for (const key of ["Enter", "Tab"]) {
    await page.keyboard.type("time");
    await page.locator(".cm-completionLabel", { hasText: "timeout" }).waitFor();
    await page.waitForTimeout(100);
    await page.keyboard.press(key);
    assert.doesNotMatch(await written(page), /timeout/);
    await place(page, `${ROUTES}  http:\n  - name: ${key}\n    ‸`);
  }
  await page.keyboard.type("retri");
  await choose(page, "retries");
  await page.keyboard.type("att");
  await choose(page, "attempts");
  await page.keyboard.type("3");
  assert.equal(await written(page), `${ROUTES}  http:\n  - name: Tab\n    retries:\n      attempts: 3`);
});

inChromium("a chosen value closes its quote, unless that is closed", async (page) => {
  await start(page);
  for (const [typed, quote] of [['"‸', '"'], ["'‸", "'"], ['"‸"', '"']]) {
    await place(page, `${ROUTES}  hosts:\n  - ${typed}`);
    await page.keyboard.type("rati");
    await choose(page, "ratings.books.svc.cluster.local");
    assert.equal(await written(page), `${ROUTES}  hosts:\n  - ${quote}ratings.books.svc.cluster.local${quote}`);
  }
});

inChromium("typing a whole resource gives what was typed", async (page) => {
  await start(page);
  await page.keyboard.press("ControlOrMeta+a");
  const lines = `${ROUTES}  gateways:\n  - mes\n  hosts: [rev]\n  http:\n  - route:\n    - destination:\n        host: reviews\n        subset: can`;
  for (const line of lines.split("\n")) {
    await page.keyboard.type(line);
    // Long enough for a list to open.
    await page.waitForTimeout(250);
    for (const key of ["Enter", "Shift+Home"]) await page.keyboard.press(key);
  }
  assert.equal((await written(page)).trimEnd(), lines);
});

const LISTS = [
  "‸",
  `${ROUTES}  hosts: [reviews]\n  http:\n  - ‸`,
  `${RULE}  host: reviews\n  subsets:\n    ‸`,
  `${HTTP_ROUTE}  rules:\n    - ‸`,
  `${ACCESS}  rules:\n  - ‸`,
];

for (const list of LISTS) {
  inChromium(`every snippet is valid: ${list.match(/kind: (\w+)/)?.[1] ?? "resources"}`, async (page) => {
    await start(page);
    await place(page, list);
    await ask(page);
    const labels = await texts(page, "li:has(.cm-completionDetail:text-is('snippet')) .cm-completionLabel");
    assert.notEqual(labels.length, 0);
    for (const label of labels) {
      await choose(page, label);
      const text = await written(page);
      assert.ok(text.split("\n").length > list.split("\n").length, text);
      const found = JSON.parse(analysis(text));
      assert.deepEqual(found.filter(({ refused }) => refused), [], text);
      await page.keyboard.press("Escape");
      await settled(page);
      await page.keyboard.press("ControlOrMeta+z");
      await ask(page);
    }
  });
}

function analysis(text) {
  try {
    return xdslab(["analyze", "-f", "-", "-o", "json"], text);
  } catch (error) {
    // An error-level finding, such as a subset that nothing defines, sets the exit status.
    return error.stdout;
  }
}

async function hoverText(page, word) {
  const { x, y } = await page.locator(".cm-content").evaluate((content, wanted) => {
    const walker = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && (!walker.currentNode.data.includes(wanted) || walker.currentNode.parentElement.closest(".remark")));
    const [range, at] = [new Range(), walker.currentNode.data.indexOf(wanted)];
    range.setStart(walker.currentNode, at + 1);
    range.setEnd(walker.currentNode, at + 3);
    const box = range.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }, word);
  await page.mouse.move(0, 0);
  await page.locator(".help").waitFor({ state: "detached" });
  await page.mouse.move(x, y, { steps: 2 });
  return page.locator(".help").innerText();
}

inChromium("pointing explains a field, a value and a name, and says what is not modelled", async (page) => {
  await start(page);
  await paste(page, `${ROUTES}  hosts: [reviews]\n  http:\n  - timeout: 1s\n    route: [{destination: {host: reviews, subset: canary}}]
---\n${head("Gateway", "gateway.networking.k8s.io")}  allowedListeners: {}\n---\n${ACCESS}  action: DENY\n`);
  assert.match(await hoverText(page, "timeout"), /^How long the whole request may take/);
  assert.match(await hoverText(page, "canary"), /DestinationRule reviews: the pods labelled version=v2/);
  assert.match(await hoverText(page, "allowedListeners"), /Not modelled/);
  assert.match(await hoverText(page, "DENY"), /One of ALLOW, DENY/);
});

inChromium("help loads only once an editor is used, in a widget too", async (page, requested) => {
  await page.goto(host.page(`<xds-lab src="example.yaml"></xds-lab>`));
  await routedBy(page, "api");
  await page.locator(".cm-content").waitFor();
  assert.deepEqual(requested.filter((url) => /help\.js|schema\.json/.test(url)), []);
  await Promise.all([page.waitForResponse(/schema\.json$/).then((it) => it.finished()), page.locator(".cm-content").focus()]);
  await place(page, `${ROUTES}  expo‸`);
  await ask(page);
  assert.deepEqual(await offered(page), ["exportTo"]);
});
