#!lua
-- KEYS: a shelf of deals. ARGV: a deal, the most that the shelf holds.
if redis.call('LLEN', KEYS[1]) < tonumber(ARGV[2]) then
  redis.call('RPUSH', KEYS[1], ARGV[1])
end
