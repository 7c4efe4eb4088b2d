#!lua flags=allow-oom
-- KEYS: the archive's ages and sizes. ARGV: races whose files are gone.
for _, race in ipairs(ARGV) do
  if redis.call('ZREM', KEYS[1], race) == 1 then
    redis.call('HINCRBY', KEYS[2], 'total', -redis.call('HGET', KEYS[2], race))
    redis.call('HDEL', KEYS[2], race)
  end
end
