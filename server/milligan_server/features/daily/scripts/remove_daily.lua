#!lua flags=allow-oom
-- The reverse of enter_daily. Returns whether there was an attempt to remove.
local day_table, week_table, month_table, races, days = unpack(KEYS)
local player, day, week_first, week_last, month_first, month_last = unpack(ARGV)

local key = redis.call('ZSCORE', day_table, player)
if not key then
  return 0
end
redis.call('ZREM', day_table, player)
redis.call('HDEL', races, player)
redis.call('SREM', days, day)
local other_days = redis.call('SMEMBERS', days)

local function subtract(period_table, first, last)
  for _, other in ipairs(other_days) do
    if first <= other and other <= last then
      return redis.call('ZINCRBY', period_table, -key, player)
    end
  end
  redis.call('ZREM', period_table, player)
end

subtract(week_table, week_first, week_last)
subtract(month_table, month_first, month_last)
return 1
