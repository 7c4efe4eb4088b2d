#!lua flags=allow-oom
-- KEYS: a due set, a job. ARGV: the job's id, its payload, and when it falls due.
redis.call('SET', KEYS[2], ARGV[2])
redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
