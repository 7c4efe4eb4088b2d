#!lua flags=no-writes
-- The clock of the node that holds KEYS[1].
return redis.call('TIME')
