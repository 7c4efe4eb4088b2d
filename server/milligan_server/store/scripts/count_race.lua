#!lua
-- Add one race to a player's record, unless it is there already.
local totals, recent, races = KEYS[1], KEYS[2], KEYS[3]
local race, starts_at, variant, won, score, ms, summary, most_recent, files_since, played =
  unpack(ARGV)

redis.call('ZREMRANGEBYSCORE', races, '-inf', math.min(files_since, starts_at) - 1)
if redis.call('ZADD', races, 'NX', starts_at, race) == 0 or played == '0' then
  return
end
redis.call('LPUSH', recent, summary)
redis.call('LTRIM', recent, 0, most_recent - 1)

local function add(counter, amount)
  return redis.call('HINCRBY', totals, variant .. ':' .. counter, amount)
end

local function keep_best(counter, value, better)
  local field = variant .. ':' .. counter
  redis.call('HSET', totals, field, better(value, redis.call('HGET', totals, field) or value))
end

add('games', 1)
if won == '1' then
  add('wins', 1)
  keep_best('best_ms', ms, math.min)
  keep_best('best_streak', add('streak', 1), math.max)
else
  add('loss_score', score)
  redis.call('HSET', totals, variant .. ':streak', 0)
end
