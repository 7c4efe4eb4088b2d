#!lua flags=allow-oom
-- KEYS: a due set, a job. ARGV: the job's id.
redis.call('ZREM', KEYS[1], ARGV[1])
redis.call('DEL', KEYS[2])
