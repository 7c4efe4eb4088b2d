#!lua
-- KEYS: the archive's ages and sizes. ARGV: a race, when it finished, the size of its file.
if redis.call('ZADD', KEYS[1], 'NX', ARGV[2], ARGV[1]) == 1 then
  redis.call('HSET', KEYS[2], ARGV[1], ARGV[3])
  redis.call('HINCRBY', KEYS[2], 'total', ARGV[3])
end
