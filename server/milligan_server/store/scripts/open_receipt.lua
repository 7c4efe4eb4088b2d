#!lua flags=allow-oom
-- The receipt of a request: the one from an earlier try, or else the new one that is offered.
-- KEYS: the receipt. ARGV: now, how long it holds in ms, a new id, an unused room code.
local receipt, now, lasts = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
local opened_at = tonumber(redis.call('HGET', receipt, 'at'))
if not opened_at or now - opened_at >= lasts then
  redis.call('HSET', receipt, 'at', now, 'id', ARGV[3], 'code', ARGV[4], 'done', 0)
  redis.call('PEXPIRE', receipt, lasts)
end
return redis.call('HMGET', receipt, 'id', 'code', 'done')
