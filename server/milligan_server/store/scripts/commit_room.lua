#!lua
-- Replace a room's document if nobody else has since it was loaded. The document is opaque here.
-- KEYS: the room, its shard's due set, its race's pointer, then keys of a race that is gone.
-- Returns what load_room would, whether or not the commit happened.
local room, due, pointer = KEYS[1], KEYS[2], KEYS[3]
local code, old_rev, old_wins, rev, doc, gate, due_at, news = unpack(ARGV, 1, 8)
local first_listener = 9

-- A win counts as a change: the race may be over, and another process already filing it.
local current = redis.call('HMGET', room, 'rev', 'wins')
if (current[1] or '') == old_rev and (current[2] or '0') == old_wins then
  if #KEYS > 3 then
    redis.call('DEL', room, unpack(KEYS, 4))
  end
  if doc == '' then
    redis.call('ZREM', due, code)
  else
    redis.call('HSET', room, 'rev', rev, 'doc', doc, 'gate', gate)
    redis.call('SET', pointer, code)
    redis.call('ZADD', due, due_at, code)
  end
  for index = first_listener, #ARGV do
    redis.call('SPUBLISH', news .. ARGV[index], cmsgpack.pack({{code}}))
  end
end

local time = redis.call('TIME')
return {time[1] * 1e6 + time[2], redis.call('HGETALL', room)}
