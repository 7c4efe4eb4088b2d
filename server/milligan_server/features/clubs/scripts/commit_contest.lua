#!lua flags=allow-oom
-- Change a contest's fields if nobody else has since it was loaded. They follow in ARGV, each name
-- with its value. An empty string stands for none.
local contest, clock, due = unpack(KEYS)
local id, due_at, old_rev, rev, outages = unpack(ARGV, 1, 5)
if (redis.call('HGET', clock, 'rev') or '') ~= old_rev then
  return false
end
for index = 6, #ARGV, 2 do
  if ARGV[index + 1] == '' then
    redis.call('HDEL', contest, ARGV[index])
  else
    redis.call('HSET', contest, ARGV[index], ARGV[index + 1])
  end
end
redis.call('HSET', clock, 'rev', rev, 'outages', outages)
if due_at == '' then
  redis.call('ZREM', due, id)
else
  redis.call('ZADD', due, due_at, id)
end
return true
