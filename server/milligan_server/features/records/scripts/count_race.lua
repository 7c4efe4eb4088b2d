#!lua
-- Add one race to a player's record, unless it is there already. ARGV: a `Credit`, and the summary
-- for the list of recent races.
local totals, recent, races, deals = unpack(KEYS)
local credit = cmsgpack.unpack(ARGV[1])
local counts = credit.counts
redis.call('ZREMRANGEBYSCORE', races, '-inf', math.min(credit.files_since, credit.starts_at) - 1)
if redis.call('ZADD', races, 'NX', credit.starts_at, credit.race) == 0 then
  return
end
redis.call('SADD', deals, credit.deal)
if counts.listed then
  redis.call('LPUSH', recent, ARGV[2])
  redis.call('LTRIM', recent, 0, credit.most_recent - 1)
end

local function add(counter, amount)
  return redis.call('HINCRBY', totals, credit.course .. ':' .. counter, amount)
end

local function keep_best(counter, value, better)
  local field = credit.course .. ':' .. counter
  redis.call('HSET', totals, field, better(value, redis.call('HGET', totals, field) or value))
end

if counts.game then
  add('games', 1)
  add(credit.cleared and 'wins' or 'loss_score', credit.cleared and 1 or credit.score)
end
if counts.came_first then
  add('races_won', 1)
end
if counts.sets_records then
  keep_best('best_ms', credit.ms, math.min)
  keep_best('best_streak', add('streak', 1), math.max)
elseif counts.ends_streak then
  redis.call('HDEL', totals, credit.course .. ':streak')
end
