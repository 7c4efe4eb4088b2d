#!lua flags=allow-oom
-- KEYS: the notices. ARGV: a player, now, how long a notice is kept.
local player, now, kept_ms = unpack(ARGV)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - kept_ms)
redis.call('ZADD', KEYS[1], now, player)
redis.call('PEXPIRE', KEYS[1], kept_ms)
