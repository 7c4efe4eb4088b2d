#!lua flags=no-writes
-- A player's whole record, at one moment.
local totals, recent, races, visit = unpack(KEYS)
return {
  redis.call('HGETALL', totals),
  redis.call('LRANGE', recent, 0, -1),
  redis.call('ZRANGE', races, 0, -1, 'WITHSCORES'),
  redis.call('HMGET', visit, 'at', 'name'),
}
