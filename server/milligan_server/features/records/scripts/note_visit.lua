#!lua flags=allow-oom
-- KEYS: a player's races and visit. ARGV: now, and their name if it is known.
-- Returns whether that name is a new one. A guest with no record leaves no trace.
local now, name = unpack(ARGV)
if redis.call('EXISTS', KEYS[1]) == 0 then
  return false
end
redis.call('HSET', KEYS[2], 'at', now)
if not name or redis.call('HGET', KEYS[2], 'name') == name then
  return false
end
redis.call('HSET', KEYS[2], 'name', name)
return true
