#!lua flags=allow-oom
-- KEYS: a race file. ARGV: the content it must still have, the new content.
if redis.call('HGET', KEYS[1], 'file') ~= ARGV[1] then
  return 0
end
redis.call('HSET', KEYS[1], 'file', ARGV[2])
return 1
