#!lua flags=no-writes
-- The oldest races, for as long as each is too old or the rest would not fit.
-- KEYS: the archive's ages and sizes. ARGV: the oldest instant kept, the most bytes, the most races.
local total = tonumber(redis.call('HGET', KEYS[2], 'total') or 0)
local oldest = redis.call('ZRANGE', KEYS[1], 0, ARGV[3] - 1, 'WITHSCORES')
local surplus = {}
for index = 1, #oldest, 2 do
  if tonumber(oldest[index + 1]) >= tonumber(ARGV[1]) and total <= tonumber(ARGV[2]) then
    break
  end
  total = total - redis.call('HGET', KEYS[2], oldest[index])
  table.insert(surplus, oldest[index])
end
return surplus
