#!lua
-- Add one race to a player's record, unless it is there already or they have been forgotten since.
local totals, recent, races, _, forgotten = unpack(KEYS)
local race, starts_at, course, won, score, ms, summary, most_recent, files_since, played,
  called_at, came_first = unpack(ARGV)

if tonumber(redis.call('GET', forgotten) or -1) >= tonumber(called_at) then
  return
end
redis.call('ZREMRANGEBYSCORE', races, '-inf', math.min(files_since, starts_at) - 1)
if redis.call('ZADD', races, 'NX', starts_at, race) == 0 or played == '0' then
  return
end
redis.call('LPUSH', recent, summary)
redis.call('LTRIM', recent, 0, most_recent - 1)

local function add(counter, amount)
  return redis.call('HINCRBY', totals, course .. ':' .. counter, amount)
end

local function keep_best(counter, value, better)
  local field = course .. ':' .. counter
  redis.call('HSET', totals, field, better(value, redis.call('HGET', totals, field) or value))
end

add('games', 1)
if came_first == '1' then
  add('races_won', 1)
end
if won == '1' then
  add('wins', 1)
  keep_best('best_ms', ms, math.min)
  keep_best('best_streak', add('streak', 1), math.max)
else
  add('loss_score', score)
  redis.call('HSET', totals, course .. ':streak', 0)
end
