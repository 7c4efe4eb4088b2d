#!lua
-- Replace a player's whole record. ARGV: its counters, races and deals in msgpack, then summaries.
local totals, recent, races, deals = unpack(KEYS)

redis.call('DEL', totals, recent, races, deals)
for counter, value in pairs(cmsgpack.unpack(ARGV[1])) do
  redis.call('HSET', totals, counter, value)
end
for race, starts_at in pairs(cmsgpack.unpack(ARGV[2])) do
  redis.call('ZADD', races, starts_at, race)
end
for _, deal in ipairs(cmsgpack.unpack(ARGV[3])) do
  redis.call('SADD', deals, deal)
end
for index = 4, #ARGV do
  redis.call('RPUSH', recent, ARGV[index])
end
