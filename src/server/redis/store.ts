/**
 * Values in Redis that expire and are bounded in bytes. BullMQ needs a Redis that evicts nothing, so we evict.
 *
 * Each value is a key with an expiry. A sorted set lists `SIZE:NAME` by time of expiry, and a counter holds the sum of
 * those sizes. One script changes all three, so they agree whatever crashes.
 */
import type { Redis } from "ioredis";
import type { Buffer } from "node:buffer";

const PUT = `
local index, total, key = KEYS[1], KEYS[2], KEYS[3]
local prefix, name, value, lifetime, limit = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), tonumber(ARGV[5])
if not redis.call('SET', key, value, 'NX', 'PX', lifetime) then return 0 end
local now = redis.call('TIME')[1] * 1000
local size = #value + 256
if redis.call('ZADD', index, now + lifetime + 1000, size .. ':' .. name) == 1 then redis.call('INCRBY', total, size) end
while true do
  local oldest = redis.call('ZRANGE', index, 0, 0, 'WITHSCORES')
  if not oldest[1] then break end
  local expired = tonumber(oldest[2]) < now
  if not expired and tonumber(redis.call('GET', total)) <= limit then break end
  local freed, other = string.match(oldest[1], '^(%d+):(.*)$')
  if not expired then redis.call('DEL', prefix .. other) end
  redis.call('ZREM', index, oldest[1])
  redis.call('DECRBY', total, freed)
end
return 1`;

export class Store {
  readonly #prefix: string;

  constructor(
    readonly redis: Redis,
    name: string,
    readonly limits: { readonly bytes: number; readonly milliseconds: number },
  ) {
    this.#prefix = `loopwright:${name}:`;
  }

  async get(name: string): Promise<Buffer | undefined> {
    return (await this.redis.getBuffer(this.#prefix + name)) ?? undefined;
  }

  async has(name: string): Promise<boolean> {
    return (await this.redis.exists(this.#prefix + name)) === 1;
  }

  /** The first value for a name stays. */
  async put(name: string, value: Buffer): Promise<void> {
    const keys = ["#index", "#bytes", name].map((key) => this.#prefix + key);
    const { milliseconds, bytes } = this.limits;
    await this.redis.eval(PUT, keys.length, ...keys, this.#prefix, name, value, milliseconds, bytes);
  }
}
