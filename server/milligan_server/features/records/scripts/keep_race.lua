#!lua
-- KEYS: a race file. ARGV: its field, its content, when it may be shown.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2], 'reveals_at', ARGV[3])
end
