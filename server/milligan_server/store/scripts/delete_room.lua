#!lua flags=allow-oom
-- Remove a room if nobody has changed it since it was loaded.
-- KEYS: the room, its due set, its listed rooms, then what goes with it.
-- ARGV: its code and revision, then topics.
local room, due, code, rev = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
if redis.call('HGET', room, 'rev') == rev then
  redis.call('DEL', room, unpack(KEYS, 4))
  redis.call('HDEL', KEYS[3], code)
  redis.call('ZREM', due, code)
  for index = 3, #ARGV do
    redis.call('SPUBLISH', ARGV[index], cmsgpack.pack({{code}}))
  end
end
