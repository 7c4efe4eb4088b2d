#!lua flags=allow-oom
-- KEYS: a document. ARGV: what it must still be, what it becomes, and its life in ms.
-- An empty string stands for no document, or no limit.
local old, new, life_ms = unpack(ARGV)
if (redis.call('GET', KEYS[1]) or '') ~= old then
  return false
end
if new == '' then
  redis.call('DEL', KEYS[1])
elseif life_ms ~= '' then
  redis.call('SET', KEYS[1], new, 'PX', life_ms)
else
  redis.call('SET', KEYS[1], new)
end
return true
