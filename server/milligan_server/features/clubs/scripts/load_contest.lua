#!lua flags=no-writes
-- KEYS: a contest and its clock.
return {redis.call('HMGET', KEYS[2], 'rev', 'outages'), redis.call('HGETALL', KEYS[1])}
