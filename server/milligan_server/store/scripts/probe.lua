#!lua
-- Prove that a write is accepted: PING also succeeds when memory is full. Redis refuses the script
-- as a whole if it takes no writes, so with ARGV[1] it tells as much and changes nothing.
if not ARGV[1] then
  redis.call('SET', KEYS[1], '', 'PX', 1000)
end
