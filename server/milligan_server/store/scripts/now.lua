#!lua flags=no-writes
-- Returns the time in µs. KEYS: any on the node whose clock is wanted.
local time = redis.call('TIME')
return time[1] * 1e6 + time[2]
