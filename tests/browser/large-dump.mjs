/** Makes a large config dump: the lab's own, with its Service copied under other names. */

import { fixture, xdslab } from "./site.mjs";

export function largeDump(bytes) {
  const text = xdslab(["proxy-config", "all", "-f", "-", "-o", "json"], fixture("lab.md"));
  const dump = JSON.parse(text);
  const section = (name) => dump.configs.find((config) => config[name])[name];
  const lists = [
    section("dynamic_active_clusters"),
    section("dynamic_endpoint_configs"),
    section("dynamic_route_configs")[0].route_config.virtual_hosts,
  ];
  const originals = lists.map((list) => list.map((item) => JSON.stringify(item)).filter((item) => item.includes("reviews")));
  const copy = (number) =>
    lists.forEach((list, index) => {
      const renamed = (item) => item.replaceAll("reviews", `copy${number}`).replace(/"10\.96\.[\d.]+"/, `"ip${number}"`);
      list.push(...originals[index].map((item) => JSON.parse(renamed(item))));
    });
  const size = () => JSON.stringify(dump, null, 2).length;
  const before = size();
  copy(0);
  const copies = Math.ceil((bytes - before) / (size() - before));
  for (let number = 1; number < copies; number++) copy(number);
  return JSON.stringify(dump, null, 2);
}

/** Drops a file on the page, which fetches it first: so large a text is slow to pass to a script. */
export async function dropFile(page, name, text) {
  await page.route("**/dropped", (route) => route.fulfill({ body: text }));
  const data = await page.evaluateHandle(async (fileName) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([await (await fetch("dropped")).blob()], fileName));
    return transfer;
  }, name);
  return () => page.dispatchEvent("xds-lab", "drop", { dataTransfer: data });
}
