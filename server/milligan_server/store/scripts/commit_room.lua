#!lua
-- Replace a room's document if nobody else has since it was loaded. The document is opaque here.
-- KEYS: the room, its shard's due set, its race's pointer, then keys of a race that is gone.
-- Returns what load_room would, whether or not the commit happened.
local room, due, pointer = KEYS[1], KEYS[2], KEYS[3]
local code, old_rev, old_moves, rev, doc, gate, due_at, news = unpack(ARGV, 1, 8)
local first_listener = 9

local current = redis.call('HMGET', room, 'rev', 'moves')
if (current[1] or '') == old_rev then
  if #KEYS > 3 then
    redis.call('DEL', room, unpack(KEYS, 4))
  end
  if doc == '' then
    redis.call('ZREM', due, code)
  else
    redis.call('HSET', room, 'rev', rev, 'doc', doc, 'gate', gate)
    redis.call('SET', pointer, code)
    -- A win stored since the load asked for attention at once, and must still get it.
    local won_meanwhile = (current[2] or '0') ~= old_moves and redis.call('ZSCORE', due, code) == '0'
    if not won_meanwhile then
      redis.call('ZADD', due, due_at, code)
    end
  end
  for index = first_listener, #ARGV do
    redis.call('SPUBLISH', news .. ARGV[index], cmsgpack.pack({{code}}))
  end
end

local time = redis.call('TIME')
return {time[1] * 1e6 + time[2], redis.call('HGETALL', room)}
