/** The benchmark's calls to a service. */

export async function post(url: string, path: string, json: unknown, signal?: AbortSignal) {
  const start = performance.now();
  const headers = { "content-type": "application/json" };
  const response = await fetch(url + path, { method: "POST", headers, body: JSON.stringify(json), signal });
  const body = await response.json();
  return { status: response.status, body, milliseconds: performance.now() - start };
}

export async function metric(url: string, name: string): Promise<number> {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
}
