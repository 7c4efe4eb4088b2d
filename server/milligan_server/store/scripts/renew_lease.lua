#!lua flags=allow-oom
-- KEYS: the leases. ARGV: this process, the length of a lease in ms.
local time = redis.call('TIME')
local stamp = time[1] * 1e6 + time[2]
local now = math.floor(stamp / 1000)
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
return {stamp, redis.call('ZRANGE', KEYS[1], 0, -1)}
