#!lua flags=allow-oom
-- Replace some players' documents, unless one of them has changed, and keep the indexes in step.
-- KEYS: the indexes, then each document. ARGV, for each player: their id, the document as it must
-- still be, the new one, their row, their two scores. An empty string stands for none.
local ranking, last_raced, rows = unpack(KEYS, 1, 3)
local INDEXES, FIELDS = 3, 6

for index = 1, #KEYS - INDEXES do
  if (redis.call('GET', KEYS[INDEXES + index]) or '') ~= ARGV[(index - 1) * FIELDS + 2] then
    return false
  end
end

for index = 1, #KEYS - INDEXES do
  local player, _, document, row, rank, raced_at = unpack(ARGV, (index - 1) * FIELDS + 1, index * FIELDS)
  if document == '' then
    redis.call('DEL', KEYS[INDEXES + index])
  else
    redis.call('SET', KEYS[INDEXES + index], document)
  end
  if row == '' then
    redis.call('HDEL', rows, player)
    redis.call('ZREM', ranking, player)
    redis.call('ZREM', last_raced, player)
  else
    redis.call('HSET', rows, player, row)
    redis.call('ZADD', ranking, rank, player)
    redis.call('ZADD', last_raced, raced_at, player)
  end
end
return true
