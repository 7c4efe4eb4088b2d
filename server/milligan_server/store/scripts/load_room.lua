#!lua flags=no-writes
-- KEYS: a room, and its pulse. Returns the time, the total of outages, and the room's hash.
return {stamp, (outages(KEYS[2])), redis.call('HGETALL', KEYS[1])}
