#!lua flags=no-writes
-- KEYS: a player's races and visit. Returns the later of their last visit and their last start.
local _, last_start = unpack(redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES'))
return last_start and math.max(last_start, redis.call('HGET', KEYS[2], 'at') or 0)
