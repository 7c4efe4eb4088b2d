#!lua flags=allow-oom
-- Take one job if it is due. KEYS: its due set. ARGV: the job, now, until when.
-- Returns when it was due, or nothing if it is done.
local due_at = tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]))
if due_at and due_at <= tonumber(ARGV[2]) then
  redis.call('ZADD', KEYS[1], ARGV[3], ARGV[1])
end
return due_at
