#!lua flags=allow-oom
-- KEYS: the mark. ARGV: the clock's skew, and how long the mark lasts, both in ms.
local time = redis.call('TIME')
redis.call('SET', KEYS[1], time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[1], 'PX', ARGV[2])
