#!lua flags=no-writes
-- KEYS: the room.
local time = redis.call('TIME')
return {time[1] * 1e6 + time[2], redis.call('HGETALL', KEYS[1])}
