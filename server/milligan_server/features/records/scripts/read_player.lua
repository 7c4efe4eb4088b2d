#!lua flags=no-writes
-- A player's whole record, at one moment.
local totals, recent, races, deals = unpack(KEYS)
return {
  redis.call('HGETALL', totals),
  redis.call('LRANGE', recent, 0, -1),
  redis.call('ZRANGE', races, 0, -1, 'WITHSCORES'),
  redis.call('SMEMBERS', deals),
}
