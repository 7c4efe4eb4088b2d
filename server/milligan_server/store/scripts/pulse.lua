#!lua
-- Note that moves can be stored now. KEYS: a pulse. Returns when the last outage ended, in µs.
local total, in_outage = outages(KEYS[1])
if in_outage then
  redis.call('HSET', KEYS[1], 'total', total, 'ended', string.format('%d', stamp))
end
redis.call('HSET', KEYS[1], 'at', math.floor(stamp / 1000))
return tonumber(redis.call('HGET', KEYS[1], 'ended') or 0)
