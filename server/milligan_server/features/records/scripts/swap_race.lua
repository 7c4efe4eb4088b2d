#!lua flags=allow-oom
-- KEYS: a race file. ARGV: its field, the content it must still have, the new content.
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then
  return 0
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return 1
