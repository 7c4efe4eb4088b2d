#!lua
-- KEYS: a race file. ARGV: its content, when it may be shown.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'file', ARGV[1], 'reveals_at', ARGV[2])
end
