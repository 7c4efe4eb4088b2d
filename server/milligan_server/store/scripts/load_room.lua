#!lua flags=no-writes
-- KEYS: the room at each level, from 1. Returns the time, the room's level and its hash.
local time = redis.call('TIME')
local stamp = time[1] * 1e6 + time[2]
for level = #KEYS, 1, -1 do
  local fields = redis.call('HGETALL', KEYS[level])
  if #fields > 0 then
    return {stamp, level, fields}
  end
end
return {stamp, 1, {}}
