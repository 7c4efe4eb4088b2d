#!lua flags=allow-oom
-- KEYS: the names. ARGV: a player, who may have no entry left, and their name.
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
end
