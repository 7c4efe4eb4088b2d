#!lua
-- Put an attempt into its day's table and add it to the week's and the month's, once.
local day_table, week_table, month_table, races, days = unpack(KEYS)
local player, day, race, key = unpack(ARGV)

if redis.call('ZADD', day_table, 'NX', key, player) == 1 then
  redis.call('ZINCRBY', week_table, key, player)
  redis.call('ZINCRBY', month_table, key, player)
  redis.call('HSET', races, player, race)
  redis.call('SADD', days, day)
end
