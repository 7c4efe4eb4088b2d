#!lua flags=allow-oom
-- Run one command that a full Redis would refuse. KEYS: its key. ARGV: its name, then the rest.
return redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
