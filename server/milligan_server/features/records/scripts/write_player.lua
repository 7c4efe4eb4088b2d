#!lua
-- Replace a player's whole record. ARGV: its counters and its races in msgpack, then its summaries.
local totals, recent, races = unpack(KEYS)

redis.call('DEL', totals, recent, races)
for counter, value in pairs(cmsgpack.unpack(ARGV[1])) do
  redis.call('HSET', totals, counter, value)
end
for race, starts_at in pairs(cmsgpack.unpack(ARGV[2])) do
  redis.call('ZADD', races, starts_at, race)
end
for index = 3, #ARGV do
  redis.call('RPUSH', recent, ARGV[index])
end
